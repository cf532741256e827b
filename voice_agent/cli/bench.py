"""`bench`: this pipeline beside stock faster-whisper."""

import json
from argparse import Namespace

from rich.table import Table

from voice_agent.cli.display import err, out
from voice_agent.evaluation.bench import BASELINE_SILENCE, benchmark, gather_clips
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings


def run(settings: Settings, options: Namespace) -> None:
    runtime = Runtime(settings)
    result = benchmark(runtime, gather_clips(options.clips, runtime, options.limit), err)
    if options.json:
        print(json.dumps(result))
        return
    table = Table("", "median", "95th percentile", "CER", title=f"Response over {result['clips']} clips", box=None)
    for side, label in (("ours", "voice-agent"), ("stock", f"{BASELINE_SILENCE} s + stock transcribe()")):
        figures = result[side]
        cer = "–" if figures["cer"] is None else f"{figures['cer']:.1%}"
        table.add_row(label, f"{figures['median_ms']} ms", f"{figures['p95_ms']} ms", cer)
    table.add_row("times sooner", f"{result['ratio']['median']:.1f}×", f"{result['ratio']['p95']:.1f}×", style="bold")
    out.print(table)
    out.print("Median stages:", ", ".join(f"{stage} {ms} ms" for stage, ms in result["stages_ms"].items()))
    out.print(f"Clips heard as no turn: {result['unheard']}. Cut into several turns: {result['split']}.")
    if result["peak_memory_mb"]:
        out.print(f"Peak memory before the baseline loaded: {result['peak_memory_mb']} MB")
