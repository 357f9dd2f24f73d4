"""A reply cache in one folder, for a model with one name."""

from sbench_ros.agent.llm.cache import CachedModel, ReplyKey, ReplyStore


def cached(model, folder, identity="model", repeat=0, kind=CachedModel):
    return kind(model, ReplyStore(folder), lambda role: ReplyKey(identity), repeat)
