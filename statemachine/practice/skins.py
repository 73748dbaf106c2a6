"""What the server knows of each site. The markup is in page/skins."""

from dataclasses import dataclass, replace

from .page_options import Options

_UUID = r"(?P<id>[0-9a-f-]{36})"


@dataclass(frozen=True, kw_only=True)
class Skin:
    """The patterns match a request's path and query from the start."""

    home: str
    chat: str
    home_pattern: str
    chat_pattern: str
    answer_path: str
    defaults: Options
    hex_ids: bool = False
    markdown_prompts: bool = False
    trusted_types: bool = False
    cloudflare: bool = True


_CHATGPT = Skin(
    home="/",
    chat="/c/{id}",
    home_pattern=r"/(g/[^/?]+(/project)?/?)?(\?|$)",
    chat_pattern=r"(/g/[^/]+)?/c/(?P<id>[^/?]+)",
    answer_path="/backend-api/f/conversation",
    defaults=Options(paste_limit=10_000, mounted_turns=6),
)

SKINS = {
    "chatgpt": _CHATGPT,
    "chatgpt-classic": replace(_CHATGPT, defaults=Options(paste_limit=10_000)),
    "gemini": Skin(
        home="/app",
        chat="/app/{id}",
        home_pattern=r"(/u/\d+)?/(app|gem/[^/?]+)/?(\?|$)",
        chat_pattern=r"(/u/\d+)?/(app|gem/[^/]+)/(?P<id>[0-9a-f]+)",
        answer_path="/_/BardChatUi/data/assistant.lamda.BardFrontendService/StreamGenerate",
        defaults=Options(mounted_turns=10),
        hex_ids=True,
        trusted_types=True,
        cloudflare=False,
    ),
    "grok": Skin(
        home="/",
        chat="/c/{id}",
        home_pattern=r"/(project/[^/?]+)?(\?|$)",
        chat_pattern=rf"/(c/|chat/|project/[^/?]+\?(.*&)?chat=){_UUID}",
        answer_path="/rest/app-chat/conversations/new",
        defaults=Options(mounted_turns=5, id_delay=0.5),
        markdown_prompts=True,
    ),
    "claude": Skin(
        home="/new",
        chat="/chat/{id}",
        home_pattern=r"/new/?(\?|$)",
        chat_pattern=rf"/chat/{_UUID}",
        answer_path="/api/organizations/practice/chat_conversations/current/completion",
        defaults=Options(paste_limit=10_000, mounted_turns=6),
    ),
}
