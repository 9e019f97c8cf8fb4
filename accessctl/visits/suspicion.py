"""What a door remembers of attacks and failed challenges, so that trying again does not start afresh."""

from dataclasses import dataclass

ATTACK_SECONDS = 600.0
"""For this long after a photo or screen showed a member, their face needs every proof of life."""
MAX_ATTACKS = 3
"""After this many in that time, nothing lets their face in."""
_SAME_ATTACK_SECONDS = 20.0
"""A photo in a hand is lost and found again many times, which is still one attack."""

MAX_FAILED_CHALLENGES = 5
CHALLENGE_MEMORY_SECONDS = 3600.0
LOCKOUT_SECONDS = 900.0


@dataclass(frozen=True, slots=True)
class _Incident:
    person: str
    time: float


class Suspicion:
    """One thread notes incidents, and any thread may ask about them."""

    def __init__(self) -> None:
        self._attacks: list[_Incident] = []
        self._failures: list[_Incident] = []
        self._locked_out_at: float | None = None

    def note_attack(self, person: str, time: float) -> None:
        recent = _within(self._attacks, ATTACK_SECONDS, time)
        if not any(attack.person == person for attack in _within(recent, _SAME_ATTACK_SECONDS, time)):
            self._attacks = [*recent, _Incident(person, time)]

    def note_failed_challenge(self, person: str, time: float) -> None:
        self._failures = [*_within(self._failures, CHALLENGE_MEMORY_SECONDS, time), _Incident(person, time)]
        if len(self._failures) >= MAX_FAILED_CHALLENGES:
            self._locked_out_at = time

    def note_pass(self, person: str) -> None:
        """A member who fumbled the challenge and then passed it must not add to a busy door's count."""
        self._failures = [failure for failure in self._failures if failure.person != person]

    def is_wary_of(self, person: str, time: float) -> bool:
        return self._attacks_with(person, time) > 0

    def bars(self, person: str, time: float) -> bool:
        return self._attacks_with(person, time) >= MAX_ATTACKS

    def is_under_attack(self, time: float) -> bool:
        return bool(_within(self._attacks, ATTACK_SECONDS, time))

    def is_locked_out(self, time: float) -> bool:
        return self._locked_out_at is not None and time - self._locked_out_at < LOCKOUT_SECONDS

    def _attacks_with(self, person: str, time: float) -> int:
        return sum(attack.person == person for attack in _within(self._attacks, ATTACK_SECONDS, time))


def _within(incidents: list[_Incident], seconds: float, time: float) -> list[_Incident]:
    return [incident for incident in incidents if time - incident.time < seconds]
