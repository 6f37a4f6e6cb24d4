"""The parts of a group's story that take place in `__consumer_offsets`."""

from kafkasim.findings.wording import ALLOWED_BY, at, told
from kafkasim.observe.cases import Rewind, Unclean
from kafkasim_protocol.names import OFFSETS_TOPIC, broker_name


def why_commits_were_lost(case: Rewind, partition: str) -> list[str]:
    """`partition` is one whose commit went back."""
    chain, lost = told(case.causes), case.lost
    if (succession := case.succession) is None:
        chain.append(f"the group's commits went with {OFFSETS_TOPIC} {at(case.at)}")
        return chain
    leader = broker_name(succession.new_leader)
    if succession.new_leader == succession.old_leader:
        how = f"{leader} came back as the leader of {lost.partition} {at(case.at)}"
    else:
        unclean = "" if succession.unclean is Unclean.TRUSTED else ", by an unclean election,"
        how = f"{leader} became the leader of {lost.partition} {at(case.at)}{unclean}"
    chain.append(f"{how} without the group's {'latest ' if succession.cut else ''}commits")
    if case.replicas == 1:
        chain.append(f"{OFFSETS_TOPIC} has only one replica")
    elif succession.unclean:
        chain.append(ALLOWED_BY[succession.unclean])
    return [*chain, f"its commit in {lost.movement(partition)}"]
