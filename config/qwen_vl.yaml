# Qwen3-VL on a local vLLM, whose flags are in vllm/qwen_vl.yaml. See docs/models.md.
#   sbench run smoke --config qwen_vl
format: 1
agent: openai

model:
  name: Qwen/Qwen3-VL-8B-Instruct
  api_key_env: VLLM_API_KEY
  max_images: 24
