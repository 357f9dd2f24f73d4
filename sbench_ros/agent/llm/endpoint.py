"""The settings of one OpenAI-compatible endpoint."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, JsonValue, field_validator

from sbench_ros.core.file_models import one_of

LONGEST_BACK_OFF_S = 30.0
MOST_TIME_OUTS = 3
"""How many whole deadlines one request may wait out, unless they are short."""
SHORT_DEADLINES_S = 300.0

# These decide whether a reply arrives, and never what it says.
TRANSPORT = {"api_key_env", "timeout_s", "retries", "rate_limit_wait_s"}


class Endpoint(BaseModel):
    """Where a role's model is served, and how to ask it. config/default.yaml explains each."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    name: str
    base_url: str
    api_key_env: str  # Empty if the server gets no key.
    api: Annotated[str, one_of("api", ("auto", "chat", "responses"))] = "auto"
    images: bool
    max_images: int = Field(ge=1, le=256)
    temperature: float | None = Field(ge=0, le=2)
    max_tokens: int | None = Field(ge=1, le=1_000_000)
    context_window: int | None = Field(default=None, ge=256)
    timeout_s: float = Field(gt=0, le=3600)
    retries: int = Field(ge=0, le=20)
    rate_limit_wait_s: float = Field(default=900, ge=0, le=86_400)
    extra_body: dict[str, JsonValue]
    system_role: bool = True

    @field_validator("extra_body")
    @classmethod
    def _leave_the_prompt_alone(cls, fields: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if taken := sorted(fields.keys() & {"model", "messages", "tools", "stream"}):
            raise ValueError(f"extra_body cannot set {', '.join(taken)}")
        return fields

    @property
    def longest_call_s(self) -> float:
        """How long one request can take, with all its retries and waits."""
        tries = self.retries + 2  # One more checks that the prompt was read whole.
        return tries * (self.timeout_s + LONGEST_BACK_OFF_S) + 2 * self.rate_limit_wait_s
