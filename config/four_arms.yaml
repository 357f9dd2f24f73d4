# Four memories with one vision model, on the two houses of the examples.
#   sbench run --config four_arms --model NAME --base-url URL
format: 1
episodes: ../examples
arms: [blind, notes, frames, textlog-oracle]
agent: openai
perception: camera
repeats: 3
# From the middle of a wide room a fork is a few pixels long, so the robot passes each receptacle.
passing_views: furniture

model:
  name: Qwen/Qwen3-VL-8B-Instruct
  images: true
