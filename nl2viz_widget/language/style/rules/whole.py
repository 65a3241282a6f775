"""What concerns the whole chart: how dates and labels are read, and starting afresh."""

from nl2viz_widget.core.choices import call
from nl2viz_widget.language.style.clauses import Clause
from nl2viz_widget.language.style.rules.rule import Calls
from nl2viz_widget.language.style.scene import Scene


def date_order(clause: Clause, scene: Scene) -> Calls:
    first = clause.value("dates")
    return [call("read_dates", day_first=first == "day")] if first else None


def label_merging(clause: Clause, scene: Scene) -> Calls:
    how = clause.value("variants")
    return [call("merge_labels", merge=how == "merged")] if how else None


def resetting(clause: Clause, scene: Scene) -> Calls:
    if clause.take("setting", "style"):
        turned = clause.turned()
    else:
        turned = "reset" if not clause.used and clause.take("polarity", "reset") else None
    clause.take_all("polarity", "reset")
    return [call("reset_style")] if turned and clause.is_understood else None
