"""A group's own settings, as a scenario lists them."""

from pydantic import Field

from kafkasim.spec.reading.configs import GroupSettings, ignored_in
from kafkasim.spec.reading.fields import Model


class GroupSpec(Model):
    """Settings for one group. A group needs no entry here in order to exist."""

    config: GroupSettings = Field(default_factory=dict)
    """Group settings, which apply to members that use the consumer protocol."""

    def ignored(self) -> list[str]:
        return ignored_in(self.config)
