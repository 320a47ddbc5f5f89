"""The names of columns that hold IDs."""

import re

ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)\W*$|^id[\W_])|[a-z]I[dD]$|编号$")
NUMBER_NAME = re.compile(r"(?i:(^|[\W_])(index|key|no|number)\W*$)|#$|序号$")
ENTITY_NAME = re.compile(
    r"\W*(patient|subject|participant|person|respondent|customer|client|user|member|account|employee|student"
    r"|player|speaker|animal|household|device|machine|subj|mrn|pid|(u?subj|cust|pat|pt|emp)(?=[\W_]*(id|n)))"
    r"[\W_]*(id|no|nr|nbr|num|number|code|key|name)?\W*",
    re.IGNORECASE,
)


def names_an_id(name: str) -> bool:
    return bool(ID_NAME.search(name) or NUMBER_NAME.search(name) or ENTITY_NAME.fullmatch(name))
