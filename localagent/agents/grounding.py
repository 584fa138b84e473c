"""Whether the values in a call, and the numbers in an answer, came from the goal or a result.

It only compares words and numbers, and lets pass what it cannot judge.
"""

import json
import re
from dataclasses import replace
from typing import Any

from localagent.agents.figures import gives, new_figures
from localagent.core.actions import Verb
from localagent.core.calls import Call, keywords, leaves
from localagent.core.dialogue import DATE, GOAL, TODAY
from localagent.core.environment import FINISH, GIVE_UP
from localagent.core.episode import Attempt
from localagent.retrieval.languages import is_foreign
from localagent.retrieval.ranking import terms
from localagent.retrieval.store import FILLING

MADE_UP = "Neither the goal nor a result gives"
_WRITING = 8
"""A text of more words is the model's own writing, and no value."""
_IDLE = FILLING | {
    *terms(
        "goal me you your can could would will please some any need want like make new set get "
        "give show tell find look up about now just us s m let help hi hello thanks"
    )
}
_TAKE_ANY_WORDS = (FINISH, GIVE_UP, "search", "lookup", "find_tools")
_OWN_WORDS = re.compile(r"(?i)question|query|reason|sql|code$|command|pattern")
"""Keywords whose values a model is meant to compose."""
_A_TEXT = re.compile(r"(?i)text|content|body|message")
"""Keywords whose values a goal may only describe, as "a greeting" does."""
_A_PATH = re.compile(r"(?i)path|dir$|directory|folder|cwd|^files?$")
_LOOKS_AROUND = re.compile(r"(?i)^(list|search|find|directory_tree)|\((repo(sitory)?_?path|cwd)$")
"""On `tool(keyword`: where the current folder is a safe meaning for a place left unsaid."""
_DESTROYS = re.compile(r"(?i)delete|remove|clea[nr]|drop|purge|reset|replace|kill")
_EXAMPLES = re.compile(r'(?i)\b(e\.g|example|such as|like)\b(?:[^"\\]|\\.)*')
_ADDRESS = re.compile(r"[\w.+-]+@\w+\.[\w.]+")
_CODE = re.compile(r"[A-Z]{1,5}|[a-z]{2}([-_][A-Z]{2})?|[\d\W_TZAPM]+|\w+/\w+")
_OF_TIME = re.compile(
    r"(?i)\d|days?\b|week|month|year|night|morning|noon|evening|tomorrow|\bnow\b|hour|minute"
    r"|christmas|easter|(uary|march|april|\bmay|june|july|august|mber|ober)\b"
)


def narrowed(call: Call, verb: Verb, attempt: Attempt) -> Verb:
    """The tool, with no way left to give the call's made-up options and folders.

    One that destroys is left as it is, since with fewer options it might destroy more.
    """
    if _DESTROYS.search(call.name):
        return verb
    schema, sources = json.loads(verb.schema or "{}"), _Sources(call, verb, attempt)
    whole = dict(fields := schema.get("properties", {}))
    for keyword in sources.unfounded():
        value = call.arguments[keyword]
        if isinstance(value, str) and (places := sources.places(keyword, value)):
            fields[keyword] = {"enum": places}
        elif isinstance(value, str) and keyword not in sources.required:
            del fields[keyword]
    return verb if fields == whole else replace(verb, schema=json.dumps(schema))


def objection(call: Call, verb: Verb, attempt: Attempt) -> str:
    """Why the action must not be taken, or nothing."""
    sources = _Sources(call, verb, attempt)
    if call.name == FINISH:
        made = [step.action for step in attempt.steps if step.refusal is None]
        known = "\n".join([attempt.task, sources.text, *made])
        answer = str(call.arguments["answer"])
        is_a_follow_up = "\n" in TODAY.sub("", attempt.task).partition(GOAL)[0]
        altered = new_figures(answer, known) if made or is_a_follow_up else []
        return f"{MADE_UP} {altered[0]}. Copy a result exactly, or calculate." if altered else ""
    missing = [keyword for keyword in sources.unfounded() if keyword in sources.required]
    return f"{MADE_UP} {' or '.join(missing)}. Look it up, or ask the user." if missing else ""


class _Sources:
    """What the goal and the results give for one call."""

    def __init__(self, call: Call, verb: Verb, attempt: Attempt) -> None:
        seen = [s.observation for s in attempt.steps if not (s.refusal or "").startswith(MADE_UP)]
        self.text = TODAY.sub("", "\n".join([attempt.note, attempt.task, *seen]))
        self._call, schema = call, json.loads(verb.schema or "{}")
        self.required = keywords(schema)[0]
        self._schema = json.dumps(schema, ensure_ascii=False)
        self._choices = _EXAMPLES.sub("", f'{verb.description}" {self._schema}')
        self._is_foreign = is_foreign(attempt.task.rpartition(GOAL)[2])
        subject = _IDLE | {*terms(f"{verb.name} {verb.description.partition('. ')[0]}")}
        self._words = {*terms(self.text)} - subject
        used = subject | {*terms(json.dumps(call.arguments, ensure_ascii=False))}
        self._spare = {w for w in set(re.findall(r"\w+", self.text)) if not used >= {*terms(w)}}
        """Words that nothing else in the call accounts for. A code or a name may stand for one."""

    def unfounded(self) -> list[str]:
        return [
            keyword
            for keyword, value in self._call.arguments.items()
            if self._call.name not in _TAKE_ANY_WORDS
            and not all(self._gives(keyword, leaf) for leaf in leaves(value))
        ]

    def places(self, keyword: str, path: str) -> list[str]:
        """What a path may mean, without the folders that were made up."""
        if not _A_PATH.search(keyword):
            return []
        parts = path.split("/")
        ends = ("/".join(parts[start:]) for start in range(1, len(parts)))
        named = [end for end in ends if end and "*" not in end and self._gives(keyword, end)]
        return named[:1] + ["."] * bool(_LOOKS_AROUND.search(f"{self._call.name}({keyword}"))

    def _gives(self, keyword: str, value: Any) -> bool:
        if value is None or isinstance(value, bool) or _OWN_WORDS.search(keyword):
            return True
        if not isinstance(value, str):
            is_default = f'"default": {value}' in self._schema or '"enum"' in self._schema
            return self._is_foreign or is_default or gives(self.text, value)
        if keyword == "expression":  # Small numbers in a sum may be constants, such as 2.54.
            figures = map(float, re.findall(r"(?<![\d.])\d{3,20}(?:\.\d+)?|^\d*\.?\d+$", value))
            return all(gives(f"{self.text} 1", figure) for figure in figures)
        if _A_PATH.search(keyword):
            return self._gives_the_path(value)
        if not value:
            return keyword in self.required and len(self.required) > 1
        return value.lower() in self.text.lower() or self._means(keyword, value)

    def _gives_the_path(self, path: str) -> bool:
        *folders, name = path.lower().rstrip("/").split("/")
        is_said = all(not folder.strip(".") or folder in self.text.lower() for folder in folders)
        stem = terms(name.rpartition(".")[0] or name)
        is_named = name in (".", "..") or name in self.text.lower().split() or self._words & {*stem}
        is_spelt = name != "" and "." in name and name in self.text.lower()
        return path == "/" or (is_said and bool(is_named or is_spelt))

    def _means(self, keyword: str, value: str) -> bool:
        """Whether other words could stand for it."""
        own = terms(value)
        if not 0 < len(own) <= _WRITING:
            return True
        if addresses := _ADDRESS.findall(value):
            return all(address.lower() in self.text.lower() for address in addresses)
        if DATE.match(value):
            is_an_example = value[:10] in self._schema
            return not is_an_example and bool(self._is_foreign or _OF_TIME.search(self.text))
        is_a_choice = re.search(rf'(?<!\w){re.escape(value)}(?!\w|":)', self._choices)
        is_akin = {word[:4] for word in own} & {word[:4] for word in self._words}
        names = re.findall(r"(?<=[\w,] )[A-Z]\w*|[^\W\x00-\x7f]+", self.text)
        untimed = {word for word in self._spare if not _OF_TIME.search(word)}
        described = untimed if _A_TEXT.search(keyword) else untimed.intersection(names)
        meant = self._spare if _CODE.fullmatch(value) else described
        return bool(self._is_foreign or is_a_choice or is_akin or meant)
