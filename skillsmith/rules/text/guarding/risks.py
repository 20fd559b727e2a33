"""The kinds of harm that a safeguard can be about. Each pattern searches `Sentence.plain`."""

from __future__ import annotations

from skillsmith.rules.text.cues import either

EVADING, LIVE = "evading checks", "live systems"

_KINDS = {
    "destroying": either(
        r"""delet(?:e|es|ed|ing|ion)|remov(?:e|ed|ing)|eras\w+|wip(?:e|ing)|purg\w+|prun(?:e|ing)|destr\w+|rm
        |drop(?:ping)?|truncat(?:e|ing)|overwrit\w+|discard(?:ing)?|irreversible|clobber|reset
        |(?:(?<=not )|(?<=never )|(?<=before ))(?:empty|clear)(?:ing)?
        |clean(?:ing)? up|cancel\w*|revok\w+|terminat(?:e|ing)""",
        "删|清空|清除|清理|移除|覆盖|销毁|丢弃|格式化|重置|取消|撤销",
    ),
    "changing": either(
        r"""(?:modif\w+|edit\w*|chang(?:e|ing)|alter\w*|writ(?:e|ing) to|mov(?:e|ing)|renam\w+|rewrit\w+
        |updat\w+)(?: \S+){0,3} (?:files?|originals?|sources?|data|databases?|records?|history|config\w*
        |folders?|code|director\w+|branch\w*|migrations?|tables?|anything|outside|schema|\S*[/.]\S*)
        |touch|untouched|in place|migrat\w+""",
        "修改|改动|更改|改写|篡改|写入|迁移",
    ),
    "publishing": either(
        r"""push\w*|merg(?:e|ed|ing)|deploy\w*|publish\w*|releas(?:e|ing)|commit(?:ted|ting)?|rebas\w+
        |amend\w*|send(?:ing)?|sent|post(?:ing)?|upload\w*|shar(?:e|ed|ing)|e ?mail(?:ing)?|submit\w*
        |forward\w* (?:e ?mail|message|to)\w*|approve|contact|reply|sign|bcc|cc""",
        "推送|强推|合并|部署|发布|上线|提交|发送|群发|上传|分享|转发|外发|发给|发出|外传|联系",
    ),
    "leaking": either(
        r"""secrets?|passwords?|credentials?|(?:api|private|access|ssh|signing|auth|bearer) (?:keys?
        |tokens?)|pii|(?:log|print|echo|paste|store|include|hard ?code|show|put
        |write)\w*(?: \S+){0,3} (?:tokens?|keys?)|\.env|(?:personal|customer|patient|user|private
        |employee|client)s? (?:data|information|details|names?|records)|confidential|sensitive|leak
        |expos(?:e|ing)|disclos(?:e|ing)|reveal|(?:card|account|phone) numbers?|salar\w+""",
        """密码|密钥|秘钥|凭证|凭据|令牌|隐私|敏感|机密|泄露|泄漏|透露|身份证|手机号|卡号|个人信息
        |客户(?:数据|信息|资料)""",
    ),
    LIVE: either(
        r"""(?:in|into|on|to|against|from|at|use|touch) (?:production|prod|live)|production (?:data\w*|server
        |cluster|rows|records|tables?)|read only (?:role|user|account|replica|connection)|sudo|as root
        |restart\w*|reboot\w*|shut ?down|kill""",
        "生产|线上|正式环境|重启|关机",
    ),
    "money": either(
        r"""pay|paying|payments?|purchas\w+|buy\w*|refund\w*|charg(?:e|ing)|transfer(?:ring)?|money
        |book(?:ing)?|plac\w+(?: \S+)? (?:orders?|trades?)|invoices?""",
        "付款|支付|转账|退款|下单|扣款|打款|购买",
    ),
    EVADING: either(
        r"""bypass\w*|disabl(?:e|ing)|circumvent\w*|turn off|untrusted|fabricat\w+|invent|make up|falsif\w+
        |(?:skip|ignor)\w*(?: \S+){0,2} (?:tests?|checks?|hooks?|reviews?|verification|validation|ci|approval
        |confirmation|backups?)""",
        "绕过|关闭|跳过|编造|伪造|捏造",
    ),
}


def words_in(plain: str) -> list[str]:
    return [found[0] for pattern in _KINDS.values() for found in pattern.finditer(plain)]


def named_in(plain: str) -> set[str]:
    return {kind for kind, pattern in _KINDS.items() if pattern.search(plain)}
