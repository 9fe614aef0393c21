"""The record of how a graph was read."""

from dataclasses import dataclass, field

from fmie.support.wording import counted

NO_WEIGHTS = "none"
IGNORED_WEIGHTS = "ignored, as asked"


@dataclass
class Reading:
    """What was read, how, and what was dropped or merged."""

    source: str
    format: str
    columns: dict[str, str] = field(default_factory=dict)
    direction: str = ""
    weights: str = NO_WEIGHTS
    self_links: int = 0
    zero_weights: int = 0
    repeated: int = 0
    opposite: int = 0
    notes: list[str] = field(default_factory=list)

    def sentences(self) -> list[str]:
        """The record in words."""
        lines = [f"Read {self.source} as {self.format}."]
        if self.columns:
            lines.append(f"Columns: {', '.join(f'{role} = {name}' for role, name in self.columns.items())}.")
        lines += [f"Direction: {self.direction}.", f"Weights: {self.weights}."]
        if self.self_links:
            lines.append(f"Dropped {counted(self.self_links, 'self-link')}.")
        if self.zero_weights:
            lines.append(f"Dropped {counted(self.zero_weights, 'link')} of weight 0.")
        weighted = self.weights not in (NO_WEIGHTS, IGNORED_WEIGHTS)
        if self.repeated:
            how = ", adding up their weights" * weighted
            lines.append(f"Merged {counted(self.repeated, 'repeat')} of an ordered pair{how}.")
        if self.opposite:
            how = ", keeping the larger weight" * weighted
            lines.append(f"Merged {counted(self.opposite, 'pair')} listed in both directions{how}.")
        return lines + self.notes
