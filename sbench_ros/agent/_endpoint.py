"""The settings of one OpenAI-compatible endpoint."""

from pydantic import BaseModel, ConfigDict, Field, JsonValue, field_validator


class Endpoint(BaseModel):
    """Where a role's model is served, and how to ask it."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    name: str
    base_url: str
    api_key_env: str = Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    images: bool
    max_images: int = Field(ge=1, le=256)
    temperature: float | None = Field(ge=0, le=2)
    max_tokens: int = Field(ge=1, le=1_000_000)
    timeout_s: float = Field(gt=0, le=3600)
    retries: int = Field(ge=0, le=20)
    extra_body: dict[str, JsonValue]
    system_role: bool = True

    @field_validator("extra_body")
    @classmethod
    def _leave_the_prompt_alone(cls, fields: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if taken := sorted(fields.keys() & {"model", "messages", "tools", "stream"}):
            raise ValueError(f"extra_body cannot set {', '.join(taken)}")
        return fields
