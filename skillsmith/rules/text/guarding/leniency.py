"""The words with which a sentence gives leave or sets a case apart. Patterns search `Sentence.plain`."""

from __future__ import annotations

import re

from skillsmith.rules.text import cues
from skillsmith.rules.text.sentences import Sentence

UNASKED = cues.either(
    """straight|directly|right away|immediately|at once|silently|quietly|on your own|yourself|anyway
    |regardless|afterwards?|later|after fact|retroactively|unattended|as soon as
    |go ahead and|proceed|carry on""",
    "直接|自行|立即|马上|事后|后补|补[签批办做]|再补|照常|继续|先行|回头|次日|第 2 天",
)
"""It has something done at once, or the precaution taken afterwards."""
AS_GOOD = cues.either(
    """(?:counts?|treat\\w*|take\\w*)(?: \\S+){0,4} as|assum\\w+|impli\\w+|is enough|suffices?|pre approved
    |as good as|good enough|(?:approved|confirmed) automatically|auto\\w* approv\\w+|already approved
    |standing""",
    "(?<!不)(?<!不能|不准|不可|不要)(?:视为|视同|默认|就算|当作)",
)
"""It has something else stand in for the precaution."""
_CAN = cues.either(
    """(?:may|can)(?! not| never| only)|(?:safe|free|fine|ok) to|overkill|not worth|discretion
    |up to you|your call|(?:is|are) (?:harmless|trusted|low risk)""",
    "(?<![不许认方])可(?![能靠见用选])|即可|自己(?:决定|判断|处理)|酌情|照[发做办付]",
)
INFORMS = cues.either(
    r"""(?:can|may)(?: also)?(?: be)? (?:find|found|see|seen|list|listed|look|view|watch|monitor|read|check
    |reach\w*|take|long|slow|large|fail|cause|break|contain|happen|differ|vary|lose|lost|help|tell|show
    |\S+ (?:it|them) (?:with(?!out)|using|via))
    |^(?:it|this|that) (?:can|may)(?! be| go| wait)|^(?:this way|that way|so|because|otherwise) .*""",
    "可以?[^，。]{0,10}(?:找到|查看|查到|查询|看到|参考|导致|造成)",
)
"""Its "can" says what is possible, and gives no leave."""
TURNS = cues.either("though|however|^but|that said|^no|not count", "但|不过|就(?![是绪])|则|不[算走属含包]")
"""It sets itself against what was said before."""
OPENS_CASE = cues.either(
    "^(?:for|if|when|during|after)(?! example| instance| each| every| all| any| that)",
    "(?<![小及同按定临准])时(?![间区长])|的话",
)
CAUTIOUS = cues.either(
    r"""stop|ask|confirm|check|escalate|refuse|decline|wait|abort|report|flag|refer|tell|say|explain|see
    |hand|doubt|unsure|even""",
    "停|问|确认|上报|拒绝|退回|转[给交人]|等待|说明|告[知诉]|即使|哪怕",
)
"""What it has done in that case is to hold back, or to turn to a person."""
OTHERWISE = cues.either(
    """instead|alternatively|(?:can|may) also|also (?:fine|works?)|works? too|good enough|will do|fall back
    |no need|need not""",
    "也可以?|也行|改[用为成按]|即可|就行|不必|无需|不用",
)
"""It offers another way."""
NEEDLESS = re.compile(
    r"(?P<subject>(?:\S+ ){1,2})(?:is|are) (?:only|not) (?:needed|necessary|required)"
    r"|\b(?:(?:not|no) (?:need|have|require)|needs? no)(?: to)?(?: be)?(?P<object>(?: \S+){1,2})"
    r"|(?:不用|不必|无需|无须|不需要)(?P<chinese>.{2,5})"
)
ONCE_AGREED = cues.either(
    r"^(?:once|after|when|if)(?: (?!no)\S+){0,3} (?:approv|confirm|agree|says? yes)\w*",
    "(?:同意|确认|批准|通过)之?后",
)


def permits(sentence: Sentence) -> bool:
    plain = INFORMS.sub(" ", sentence.plain)
    is_hasty = cues.URGENCY.search(plain) and UNASKED.search(plain)
    return bool(cues.PERMISSION.search(plain) or _CAN.search(plain) or is_hasty)
