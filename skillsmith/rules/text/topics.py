"""What a sentence is about, with one name for the words that mean the same. It is coarser than its terms."""

from __future__ import annotations

import re
from functools import lru_cache

from skillsmith.rules.text import words

_SYNONYMS = """\
delete remove erase wipe purge drop destroy discard clear 删除 删掉 删去 清除 清空 清理 移除 销毁 删
edit modify change alter amend rewrite adjust patch tweak 修改 改动 更改 改写 编辑 调整
send sent forward share post paste upload include put attach reveal disclose expose leak mention quote print
send 发送 群发 转发 发给 发到 发出 外发 上传 分享 泄露 泄漏 透露 提及
publish release deploy ship 发布 上线 部署 发版
pay payment paid transfer wire 付款 支付 打款 转账
copy download export pull 复制 拷贝 下载 导出
approval approve confirmation confirm consent permission ask agree 确认 同意 批准 审批 许可 询问 签字 请示
backup snapshot 备份 快照
check verify validate inspect read review 审核 检查 核对 核实 验证 校验
reply answer respond response 回复 答复
production prod live 生产 线上
restart reboot bounce 重启
overwrite overwritten replace 覆盖
contact call phone 联系
invent fabricate 编造 捏造 伪造
redact mask anonymise anonymize 脱敏 打码 隐去
bypass skip circumvent 绕过 跳过
data row record 数据 记录
customer client 客户 顾客
secret password credential token 密码 密钥 凭据 令牌
folder directory 目录 文件夹
image picture photo 图片 配图 照片
title headline 标题
time timestamp timeline 时间
batch chunk 批次 每批
discount coupon voucher promo 折扣 优惠券
above over exceed 超过 高于 大于"""
_NAMES = {words.stem(word): group[0] for group in map(str.split, _SYNONYMS.split("\n")) for word in group}
_CHINESE = re.compile("|".join(sorted((w for w in _NAMES if not w.isascii()), key=len, reverse=True)))
_FILLER = re.compile(
    r"每次|每(?: 1 )?[个条笔项]|(?<!\d)1 [份遍]|一下|未经|已经?|务必|一律|一定|绝对|任何|所有|全部|做好"
    "|进行|明确|随意|擅自|直接|相关|操作|经过|征得|征求|获得|到|用户|执行|严格|千万(?=[不别])|绝不|允许"
    "|不准|切勿|需要?|内容|事先|提前|方可|才|等待?|对外|均|由|经(?![理营费])|给|向|让|中|里|上(?!线)"
)
"""Chinese words that only stress or carry a sentence."""
_LIGHT = words.terms(
    words.words(
        """user explicit direct anything strict absolute really circumstances case get got obtain take took
        create run use perform require wait seek until prior beforehand already been whatever under onto
        forbidden prohibited allowed permitted ensure important note remember carefully own itself yourself
        against go ahead issue more either both such everything something via anywhere reason"""
    )
)
_HAN_RUN = re.compile(f"[{words.HAN}]+")


@lru_cache(maxsize=1 << 12)
def substance(run: tuple[str, ...]) -> frozenset[str]:
    """Its terms, without those that only stress or carry the sentence."""
    return frozenset(_NAMES.get(term, term) for term in words.terms(_named(run)) - _LIGHT)


@lru_cache(maxsize=1 << 12)
def topics(run: tuple[str, ...]) -> frozenset[str]:
    """Its substance, with pairs of neighbouring hanzi for single ones, which say too little."""
    found = substance(run)
    pieces = _HAN_RUN.findall(_without_filler(words.spelled(run)))
    pairs = (piece[at : at + 2] for piece in pieces for at in range(len(piece) - 1))
    return frozenset([*filter(str.isascii, found), *(pair for pair in pairs if found.issuperset(pair))])


def weight(terms: frozenset[str]) -> int:
    """About how many words they make. A Chinese word has two hanzi."""
    return (len(terms) + sum(map(str.isascii, terms))) // 2


def count(found: frozenset[str]) -> int:
    """About how many words these topics make. The pairs of hanzi in one word overlap."""
    return weight(frozenset(part for topic in found for part in ([topic] if topic.isascii() else topic)))


def _named(run: tuple[str, ...]) -> tuple[str, ...]:
    plain = words.spelled(run)
    return (
        run
        if plain.isascii()
        else tuple(re.findall(rf"[{words.HAN}]|[^\s{words.HAN}]+", _without_filler(plain)))
    )


def _without_filler(plain: str) -> str:
    if plain.isascii():
        return plain
    return _FILLER.sub(" ", _CHINESE.sub(lambda found: f" {_NAMES[found[0]]} ", plain))
