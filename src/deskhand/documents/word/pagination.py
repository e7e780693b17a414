"""Pages, as far as the file records where they broke when it was last saved."""

from dataclasses import dataclass


@dataclass
class Pagination:
    page: int = 1
    recorded: bool = False
    """Whether a program that lays out pages has left its marks."""
    _forced: bool = False

    def force(self) -> None:
        self.page += 1
        self._forced = True

    def record(self) -> None:
        """Word often marks a forced break a second time, where the text resumes."""
        self.page += not self._forced
        self.recorded, self._forced = True, False

    def write(self) -> None:
        self._forced = False

    def start_paragraph_on_new_page(self) -> None:
        if not self._forced:
            self.force()
