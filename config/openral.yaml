# The OpenRAL-style baseline: its memory and its planner, as docs/agents.md describes them.
#   sbench run smoke --config openral --agent openai --model NAME --base-url URL
format: 1
arms: [sectioned]
planner: ledger
# Its planner reads a detector's output and no pixels. Only the judge looks at frames.
perception: detector

progress:
  threshold: 0.8
  floor: 0.5
  patience_s: 30
  stall_samples: 5
  stall_tolerance: 0.02

chunks: {length: 20, rate_hz: 30, lead: 5}
