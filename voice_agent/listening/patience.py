"""How long a silence ends a turn, given what has been said so far."""

from voice_agent.listening.understanding import Understanding

# In seconds.
AFTER_A_SENTENCE = 0.34  # 「静かな給湯器ってないですか」
AFTER_A_COMMAND = 0.65  # 「幅1650」, which another value or a correction may follow
AFTER_A_CLAUSE = 0.95  # 「予算が厳しいので、」
AFTER_AN_APPROVAL = 0.75  # 「はい、もしもし」 is none
AFTER_TRAILING_OFF = 2.5  # 「幅が……」, while the tape is read

# Few training clips break off, so the head gives even those a small chance of going on.
_LIKELY_TO_GO_ON, _SURELY_FINISHED, _MAY_BE_A_START, _SOUNDS_UNFINISHED = 0.3, 0.95, 0.25, 0.065


def patience(understanding: Understanding) -> float:
    decision = understanding.decision
    if understanding.trails_off:
        is_said_in_full = decision.finished > _SURELY_FINISHED and understanding.lacks_a_choice
        return AFTER_A_CLAUSE if is_said_in_full else AFTER_TRAILING_OFF
    if decision.answer == "approve":
        return AFTER_AN_APPROVAL
    if decision.lacking > _MAY_BE_A_START:  # 「窓の幅」 may ask for a value, or be about to give one
        return AFTER_TRAILING_OFF
    is_complete = decision.answer or (decision.intents and not understanding.question)
    if (
        understanding.dictates
        or understanding.goes_on > _SOUNDS_UNFINISHED
        or (decision.finished < _LIKELY_TO_GO_ON and not is_complete)
    ):
        return AFTER_A_CLAUSE
    return AFTER_A_SENTENCE if decision.finished > _SURELY_FINISHED else AFTER_A_COMMAND
