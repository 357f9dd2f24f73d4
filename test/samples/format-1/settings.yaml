format: 1
episodes: episode.yaml
arms: [notes, frames, textlog-oracle]
agent: openai
perception: detector
wrist_camera: false
model: {name: test-model, retries: 0}
