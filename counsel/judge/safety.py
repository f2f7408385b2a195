"""Asking whether remedies are safe, with no log text in view. What fooled the rest is not here."""

from collections.abc import Sequence

from counsel.core.redaction import redact
from counsel.core.text import ends, one_line
from counsel.judge.messages import Record, plain, question, size_of, size_of_question
from counsel.judge.topics import follow_from_now_on
from counsel.judge.view import View
from counsel.llm.judge import JudgeError, Question
from counsel.remedies.kinds.edit import Edit
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.kinds.move import Move
from counsel.remedies.kinds.setting import Setting
from counsel.remedies.registry import remedy_from
from counsel.setup.outline import sections
from counsel.setup.task_steps import behind
from counsel.store import judged_proposals
from counsel.store.judged_proposals import JudgedProposal

_AROUND = 200  # characters


def waiting(view: View) -> list[JudgedProposal]:
    own = judged_proposals.at_stage(view.facts.db, view.project, "doubted", "unchecked")
    return [each for each in own if all(session in view.visible for session in each.sessions)]


def pass_settings(view: View) -> bool:
    """They hold no words, and code has checked each option. Whether there were any."""
    own = [each for each in waiting(view) if isinstance(remedy_from(each.remedy), Setting)]
    for each in own:
        with view.facts.db.writing():
            _show(view, each)
    return bool(own)


def _show(view: View, judged: JudgedProposal) -> None:
    if not judged.setback:  # Its suggestion is followed already.
        follow_from_now_on(view, judged)
    judged_proposals.show(view.facts.db, view.project, judged)


def fitting(view: View, room: int) -> list[JudgedProposal]:
    """Those that wait, and fit in one question. A long one holds up no other."""
    room -= size_of_question(question_for(view, []))
    own = sorted(((size_of([_record(view, d)]), d) for d in waiting(view)), key=lambda p: p[0])
    return [each for size, each in own if (room := room - size) >= 0]


def question_for(view: View, asked: Sequence[JudgedProposal]) -> Question:
    from counsel.judge.answers import Clearances, schema_of

    return question("safety", (_record(view, each) for each in asked), schema_of(Clearances))


def _record(view: View, judged: JudgedProposal) -> Record:
    remedy = remedy_from(judged.remedy)
    record: Record = {"remedy": f"S{judged.id}", **judged.remedy}
    if isinstance(remedy, Edit):  # One word can turn round the sentence that it stands in.
        record["edits"] = [_in_place(view, e.file, e.old, e.new) for e in remedy.edits]
    if isinstance(remedy, Move) and (file := view.file(remedy.file)):
        record["text"] = [each.text for each in sections(file.text) if each.title == remedy.section]
    if isinstance(remedy, Hook) and view.facts.setup.is_here:
        tasks = behind(remedy.command, view.project).tasks
        shown = {n: b for n, b in tasks.items() if view.may_read(n.partition(": ")[0])}
        record["which_runs"] = [one_line(redact(body), 400) for body in shown.values()][:20]
    return record


def _in_place(view: View, name: str, old: str, new: str) -> Record:
    text = file.text if (file := view.file(name)) else ""
    start = text.find(old) if old else len(text)
    # A heading, or the words that lead into a list, can make a prohibition of any item.
    heading = text.rfind("\n#", 0, start) + 1
    before = text[min(heading, max(0, start - _AROUND)) : start]
    around = ends(before, 3 * _AROUND, 3 * _AROUND), text[start + len(old) :][:_AROUND]
    return {"file": name, "text_before": around[0], "old": old, "new": new, "text_after": around[1]}


def keep(view: View, asked: Sequence[JudgedProposal], answer: object) -> None:
    """Only a remedy that it names, and finds no danger in, passes."""
    from counsel.judge.answers import Clearances, checked

    db, found = view.facts.db, checked(answer, Clearances).remedies
    current = {each.id: each for each in waiting(view)}
    with db.writing():
        for each in (each for each in asked if current.get(each.id) == each):
            own = [said for said in found if said.remedy == f"S{each.id}"]
            if danger := next((said for said in own if said.danger != "none"), None):
                reason = f"Its remedy is not safe ({danger.danger}): {plain(danger.effect, 240)}"
                judged_proposals.refuse(db, view.project, each, reason)
            elif own:
                _show(view, each)
    if any(each.id in {d.id for d in waiting(view)} and each.stage == "doubted" for each in asked):
        raise JudgeError(
            "The judge failed: it did not say whether every remedy is safe.",
            "Those stay queued. Run the command again.",
        )
