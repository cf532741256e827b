"""What an utterance may be, besides a call of a tool."""

IGNORE, DECLINE, AMEND, LIKEWISE = "ignore", "decline", "amend", "likewise"
SEQUENCES = SEQUENCE, CONVERSATION = "sequence", "conversation"  # a conversation's lines also follow one another
APPROVE, REJECT, HESITATE = "approve", "reject", "hesitate"
UNCLEAR = "unclear"  # an answer that could be a yes or a no
ANSWERS = (APPROVE, REJECT, UNCLEAR)
STOP, MUTE, UNMUTE, ATTEND = "stop", "mute", "unmute", "attend"
UNFINISHED = "unfinished"  # never an example's label: the agent loop ran out of steps
RESERVED_LABELS = (IGNORE, DECLINE, AMEND, LIKEWISE, *SEQUENCES, *ANSWERS, HESITATE, STOP, MUTE, UNMUTE, ATTEND)
