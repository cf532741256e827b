"""The estimate: its sums, how it follows the tape, the tools that change it, and the document."""
