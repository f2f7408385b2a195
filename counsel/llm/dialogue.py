"""The rules of one conversation, whichever model holds it."""

from counsel.core.text import ends
from counsel.llm.judge import Conversation, JudgeError

LONGEST_RESULT = 60_000


class Dialogue:
    """A turn is one reply of the model. The calls of the last turn that is allowed still run."""

    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.has_begun = False  # counsel has answered the judge
        self.has_called = False
        self.turns = 0

    def call(self, name: str, arguments: object, most_bytes: int = 0) -> str:
        self.has_begun = self.has_called = True
        result = self.conversation.call(name, arguments)
        room = LONGEST_RESULT
        if 0 < most_bytes < (size := len(result.encode(errors="replace"))):
            room = min(room, len(result) * most_bytes // size)
        return (
            result if len(result) <= room else ends(result, max(0, room * 3 // 4 - 60), room // 4)
        )

    def reminder(self) -> str:
        """What to say now that the judge has stopped; "" at the end."""
        self.has_begun = True
        if text := self.conversation.reminder():
            self.require_turn()
        return text

    def require_turn(self) -> None:
        if self.turns >= self.conversation.most_turns:
            raise self.out_of_turns()

    def out_of_turns(self) -> JudgeError:
        message = f"The judge ran out of turns, after {self.conversation.most_turns}."
        return JudgeError(message, "Run the command again to go on.")
