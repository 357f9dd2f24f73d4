# Cosmos 3 Edge's reasoner on a local vLLM, whose flags are in vllm/cosmos3.yaml. See docs/models.md.
#   sbench run smoke --config cosmos3
format: 1
agent: openai

model:
  name: nvidia/Cosmos3-Edge
  api_key_env: VLLM_API_KEY
  max_images: 1    # A prompt's frames are tiled into one picture.
  # Its template opens a <think> block by default, where a tool call has to come first.
  extra_body: {chat_template_kwargs: {enable_thinking: false}}
