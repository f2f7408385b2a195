"""What secrets look like: vendors' key formats, and the places where any secret is written.

Cues are RE2 patterns, which cannot backtrack or look around. Values are `re` patterns, tried only
where a cue points. Both see UTF-8 one byte at a time, with existing markers blanked out as \\xff.
In the examples, ¦ splits a vendor's prefix so that scanners do not flag this file.
"""

from enum import Enum, auto
from typing import NamedTuple


class Proof(Enum):
    """What a value has to show before it counts as a secret."""

    FORMAT = auto()  # Nothing: its format is the proof.
    LITERAL = auto()  # That it is not a placeholder: only a secret can stand in this place.
    NAMED = auto()  # Whatever the name in the cue's first group calls for.
    MIXED = auto()  # That it is not a word either: prose and code can stand here too.
    RANDOM = auto()  # That a machine drew it.
    TOKEN = auto()  # That too, and that it does not begin like an id or a slug.
    SPOKEN = auto()  # That too, and that the sentence is not about a hash or an id.
    NEARBY = auto()  # That a machine drew it, and that the words around it speak of a secret.
    PREFIXED = auto()  # That it is a short prefix, not an id's, before a long jumble.


class SecretPattern(NamedTuple):
    """One way in which a secret is written."""

    kind: str
    cue: str  # Its last group begins where the value begins.
    proof: Proof
    value: str = ""  # Reads the value into a group. By default: a quoted string or a bare word.
    gate: str = ""  # Stands in for a cue that would swell the automaton shared by all rules.


# Escapes, percent-encoding and colour codes end in a letter or digit, and so hide a word boundary.
_EDGE = r"(?:^|[^A-Za-z0-9]|\\[nrt]|%[23][0-9A-F]|\[[0-9;]*m)"
_B62 = "[A-Za-z0-9]"
_B64 = "[A-Za-z0-9+/]"
_URL = r"[\w-]"
_HEX = "[0-9a-f]"
_QUOTE = r"""(?:\\*["'`]|&quot;)"""
_LINE = r"(?:\r?\n|\\n)[ \t]*(?:\d+(?:\xe2\x86\x92|[\t:|-]))?[ \t+>-]*"  # "\n   12→", "\n+  "


def _whole(value: str) -> str:
    """Reads a value as the first group, and gives none of it back if what follows does not fit."""
    return rf"(?=({value}))\1"


def _vendor(kind: str, prefix: str, rest: str) -> SecretPattern:
    value = f"((?:{prefix}){rest})(?!{_B62})"
    return SecretPattern(kind, f"{_EDGE}({prefix})", Proof.FORMAT, value, gate=prefix)


# Formats so distinctive that a match is worth telling the user to rotate the key.
VENDOR_RULES = (
    _vendor("aws-key-id", "A[KS]IA", "[A-Z0-9]{16}"),  # AK¦IA…, AS¦IA… when temporary
    _vendor("google-api-key", "AIza", _URL + "{35,}"),  # AI¦za…
    _vendor("google-oauth-secret", "GOC[S]PX-", _URL + "{24,}"),  # GOC¦SPX-…
    _vendor("google-token", r"ya29\.|1//0", r"[\w.-]{39,}[\w-]"),  # access, refresh
    _vendor("digitalocean-token", "do[opr]_v1_", _HEX + "{64}"),  # do¦p_v1_…
    _vendor("vault-token", r"hv[sbr]\.", _URL + "{24,}"),  # hv¦s.…
    _vendor("databricks-token", "dapi", _HEX + r"{32}(?:-\d)?"),  # da¦pi…
    _vendor("github-token", "gh[opsur]_", _B62 + "{30,}"),  # gh¦p_…
    _vendor("github-token", "github_pat_", r"\w{50,}"),  # fine-grained
    _vendor("gitlab-token", "gl(?:pat|ptt|rt|dt|cbt)-", r"[\w-]{20,}(?:\.\w+)*"),  # gl¦pat-…
    _vendor("atlassian-token", "AT[AC]TT3", r"[\w=-]{60,}"),  # ATA¦TT3…
    _vendor("npm-token", "npm_", _B62 + "{36}"),  # np¦m_…
    _vendor("pypi-token", "pypi-AgE", _URL + "{50,}"),  # py¦pi-AgE…
    _vendor("docker-token", "dckr_[op]at_", _URL + "{24,}"),  # dckr¦_pat_…
    _vendor("anthropic-key", "sk-ant-", _URL + "{32,}"),  # sk¦-ant-api03-…
    _vendor("openrouter-key", "sk-or-v1-", _HEX + "{64}"),  # sk¦-or-v1-…
    _vendor("openai-key", "sk-(?:proj|svcacct|admin)-", _URL + "{40,}"),  # sk¦-proj-…
    _vendor("openai-key", "sk-", _B62 + "{20}T3Blbk[F]J" + _B62 + "{20}"),  # "OpenAI" in base64
    _vendor("huggingface-token", "hf_", _B62 + "{34,40}"),  # h¦f_…
    _vendor("groq-key", "gsk_", _B62 + "{48,}"),  # gs¦k_…
    _vendor("xai-key", "xai-", _B62 + "{60,}"),  # xa¦i-…
    _vendor("replicate-token", "r8_", _B62 + "{37}"),  # r8¦_…
    _vendor("perplexity-key", "pplx-", _B62 + "{40,}"),  # pp¦lx-…
    _vendor("slack-token", r"(?:xox[a-s]|xapp)-\d", _URL + "{20,}"),  # xo¦xb-…
    _vendor("sendgrid-key", r"SG\.", r"[\w-]{22}\.[\w-]{43}"),  # S¦G.….…
    _vendor("stripe-key", "[sr]k_live_", _B62 + "{20,}"),  # sk¦_live_…
    _vendor("webhook-secret", "whsec_", "[A-Za-z0-9+/=]{24,}"),  # wh¦sec_…
    _vendor("shopify-token", "shp(?:at|ca|pa|ss)_", _HEX + "{32}"),  # shp¦at_…
    _vendor("linear-key", "lin_api_", _B62 + "{32,}"),  # lin¦_api_…
    _vendor("supabase-key", "sbp_|sb_secret_", _URL + "{30,}"),  # sb¦p_…
    _vendor("doppler-token", r"dp\.(?:pt|st|sa|ct)\.", r"(?:[\w-]{1,35}\.)?\w{40,}"),  # dp¦.pt.…
    _vendor("tailscale-key", "tskey-", _URL + "{30,}"),  # ts¦key-auth-…
    _vendor("age-key", "AGE-SECRE[T]-KEY-1", "[A-Z0-9]{58}"),  # AGE-SEC¦RET-KEY-1…
)

# Between the lines of a key: newlines, real or escaped, and gutters, quotes or diff marks.
_GAP = r"(?:\\{1,4}[rn]|(?!\\{2,4}[rn])[^A-Za-z\xff]){1,40}?"
_ARMOUR = r"(?:[A-Z0-9]+ )*PRIVATE KEY(?: BLOCK)?"
_KEY_LINE = "[A-Za-z0-9+/=]"
_SHORT_LINE = f"(?:{_KEY_LINE}{{39}}|{_KEY_LINE}{{1,38}}(?!{_KEY_LINE}))"
_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment|Charset): (?:[^\n\\]{80}|[^\n\\]{0,79}(?=[\n\\]))"
_ASIDE = r"[^\n\xff]{0,200}"
PRIVATE_KEY_RULES = (
    # The end line is optional, because `head` and excerpts cut keys short.
    SecretPattern(
        "private-key",
        f"BEGIN {_ARMOUR} ?-----?()",
        Proof.FORMAT,
        rf"(?:{_GAP}{_HEADER}){{0,4}}"
        rf"(?:{_GAP})??({_KEY_LINE}{{20,}}(?:{_GAP}{_KEY_LINE}{{40,}})*"
        rf"(?:(?:{_GAP}{_SHORT_LINE}){{1,2}}?(?=(?:{_GAP})?---- ?END))?)",
    ),
    # A log or a search puts words of its own before each line.
    SecretPattern(
        "private-key",
        f"BEGIN {_ARMOUR} ?-----?()",
        Proof.FORMAT,
        rf"(?:{_ASIDE}\n){{1,5}}?{_ASIDE}?(?<!{_KEY_LINE})({_KEY_LINE}{{60,}}"
        rf"(?:.{{0,8}}\n{_ASIDE}?(?<!{_KEY_LINE}){_KEY_LINE}{{60,}})*"
        rf"(?:.{{0,8}}\n{_ASIDE}(?=\n{_ASIDE}---- ?END))?)",
    ),
    # PuTTY's format.
    SecretPattern(
        "private-key", r"Private-Lines: \d+\s+()", Proof.FORMAT, rf"({_B64}{{40}}[\w+/=\s]*)\n"
    ),
    # What `tail` leaves of a key.
    SecretPattern(
        "private-key",
        rf"((?:{_B64}{{60}}{_B64}*{_LINE})+(?:{_KEY_LINE}+{_LINE})?)----END {_ARMOUR}",
        Proof.FORMAT,
        r"(?s)(.+?)(?=\s{0,40}-----END)",
        gate=f"END {_ARMOUR}",
    ),
)

ROTATE_KINDS = frozenset(rule.kind for rule in VENDOR_RULES + PRIVATE_KEY_RULES)

_SUFFIX = r"(?:[_A-Z0-9-][\w-]*)?"
_PLAIN = r"pass(?:word|wd|phrase|code)?|pwd?|psk|_pin|mnemonic|seed.phrase|secret"
_PLAIN += r"|(?:api|access|private|signing|encryption|master|license)[_.-]?key"
_VAGUE = r"token|key|credentials?|creds|auth|authorization|bearer|salt|pepper|cookie|jwt|_pat|_sk"
_VAGUE += r"|sess(?:ion|id)"
_NAME = f"((?i:{_PLAIN}|{_VAGUE}){_SUFFIX})"
_OPEN = f"(?:[bru@]?{_QUOTE}+)"
# The opening of a value: enough to pass over `key=k,` and `token: user.token` inside RE2.
_START = rf"""({_OPEN}[^\s"'`]|[^\s"'`(,;\xff]{{4}})"""
_LONG_START = rf"({_OPEN}?(?:[\w+/~%=-]{{16}}|[\w.:!#$%^*+/~@|-]*\d[^\s\xff]{{4}}))"
_TYPE = r"(?:(?::[ ]*&?|[ ]+)(?:'static )?(?i:str|string|bytes|secretstr|final)\??)?"
_IS = rf"{_QUOTE}?[\]*]*{_TYPE}[ \t]*(?:[:?]?=|=>|:|<-|\|\|=?|\?\?=?|\xef\xbc\x9a)(?:\*\* )?[ \t]*"
_SAID = r"(?i:pass(?:word|phrase|code)|\bpwd?|\b(?:my|the|with|and) pass)"
_SAID_KEY = r"(?i:(?:\b|api|_)(?:key|token|secret|credential|pat|bearer|auth)s?)"
_SIGN_IN = r"(?i:(?:log|sign) ?in|credentials|creds|account)"
_BAR = r"(?:\||\xe2\x94[\x82\x83])"  # or a box-drawing one
_STDIN = "sudo -S|-stdin|chpasswd|with-token|secret (?:put|set|create)"
_DRAWN = _whole(r"[\w+/~-][\w+/~.-]{14,2000}=*") + r"(?![(\w])"
_PGPASS = r":(?:[1-9]\d{3,4}|\*):[\w*-]+:[A-Za-z*][\w.*-]*:"  # host:port:database:user:…
_WORD_EDGE = r"(?:(?:^|[^\w+-])[+-]?|\\[nrt]|\[[0-9;]*m)"  # Never the middle of a base64 blob.
_OPTION = r"-(?:[Cr] \d+|salt \S+|[\w=:/.-]+)"
_BARE = r"""[^\s|;&<>=`"'-][^\s|;&<>=`"']*"""
_JUMBLE = r"[a-z\d][A-Z][a-z]?[A-Z\d]"  # Rare in camelCase, and all but certain in a key.
_KEY_PREFIX = r"(?:[sar]k|key|pat|api|fc|tok|token|secret|live|pul|AK)"


def _named(cue: str) -> SecretPattern:
    return SecretPattern("secret", cue, Proof.NAMED)


def _password(cue: str, value: str = "", gate: str = "") -> SecretPattern:
    return SecretPattern("password", cue, Proof.LITERAL, value, gate)


def _maybe_password(cue: str, gate: str = "") -> SecretPattern:
    return SecretPattern("password", cue, Proof.MIXED, gate=gate)


_WORD_START = r"(?:\b|\\[nt])"  # In JSON, the letter of an escape touches the next word.


def _flag(program: str, flag: str) -> SecretPattern:
    cue = rf"{_WORD_START}(?:{program})(?: [^\n|;&]*?)?? {flag}([^\s-])"
    return _password(cue, gate=rf"{_WORD_START}(?:{program}) ")


def _last_word(program: str, before: str) -> SecretPattern:
    word = rf"""("[^"\n]+"|'[^'\n]+'|{_BARE}) *(?:[\n|;&>)`"']|\d>|--|$)"""
    cue = rf"{_WORD_START}(?:{program}){before} {word}"
    return _password(cue, gate=rf"(?:{program}) ")


CONTEXT_RULES = (
    # Formats that are often public, short-lived or shared with other things.
    _vendor("jwt", "eyJ", r"(?=(?P<head>[\w-]{8,2000}))(?P=head)(?:\.{1,2}[\w-]+){1,4}"),
    SecretPattern(
        "api-key", r"(?:^|[^\w+/-])(EAA[A-Z]|AKCp|LTAI|IQoJ|FwoG|ABSK)", Proof.RANDOM, _DRAWN
    ),
    SecretPattern("bot-token", r"(\d{8,10}:AA)", Proof.FORMAT, r"(\d+:[\w-]{32,})"),  # Telegram
    SecretPattern(
        "bot-token", r"\b([MNO][\w-]+\.[\w-]{6}\.[\w-]{27})", Proof.RANDOM, _DRAWN
    ),  # Discord
    SecretPattern("secret", r"([\w~.-]{3}\dQ~)", Proof.FORMAT, r"([\w~.-]{34,})", r"\dQ~"),  # Entra
    _vendor("api-key", "rubygems_|sgp_|shippo_live_|lsv2_|tfp_|pnu_|bkua_", r"\w{32,}"),  # hex
    _vendor("api-key", "sq0[a-z]{3}-", _URL + "{22,}"),  # Square
    SecretPattern(
        "api-key", r"(\w{14}\.atlasv1\.)", Proof.RANDOM, _DRAWN, "atlasv1"
    ),  # Terraform Cloud
    SecretPattern("api-key", r"\b(pat\w{14}\.)", Proof.FORMAT, r"(\w+\.\w{64})"),  # Airtable
    SecretPattern(
        "api-key", r"\b([0-9a-f]{32})-us\d", Proof.FORMAT, r"(\w+)", r"-us\d"
    ),  # Mailchimp
    SecretPattern(  # A webhook's path is its password.
        "webhook-url",
        r"(?:hooks\.slack\.com/\w+/(?:[A-Z0-9]+/)+|/api/webhooks/\d+/|/IncomingWebhook/)([\w-])",
        Proof.MIXED,
        r"([\w/-]{6,})",
    ),
    # postgres://app:…@host, where the password may itself hold an @, or base64's /
    _password(r"""://[^\s/:"'<>]*:([^\s/@"]+@)""", r"""([^\s/"'`\\\xff]{1,512})@(?=[\w\[$({<%])"""),
    SecretPattern("password", r"://\w+:([\w+=]*/[\w+/=]*@)", Proof.RANDOM, r"([\w+/=]+)@"),
    SecretPattern(
        "token", r"://([\w-]{20}[\w-]*[@:])", Proof.RANDOM, r"([\w-]+)(?::[\w-]{0,20})?@"
    ),
    _password(r"(?:oracle:\w+:|sqlplus +)\w+/(\S)", r"([!-?A-~]{1,99})@"),  # scott/…@db
    _password(r":([^\s:]+@tcp\()", r"([!-~]{1,99}?)@tcp", gate=r"@tcp\("),  # Go's MySQL DSN
    SecretPattern(
        "token", r"[?&;-](?i:sig|signature|code|appid)=(\S)", Proof.RANDOM, r"([\w%+/=-]+)"
    ),
    SecretPattern(  # Authorization: Basic …, and a bearer token wherever it stands
        "token",
        r"(?:(?i:authorization)[^\w\n]+[A-Za-z-]+|(?i:bearer)|\bBasic) +([\w+/.|-]{8})",
        Proof.MIXED,
        _whole(r"[\w+/~.:|%-]+=*") + r"(?![(\w]|\"\w)",
    ),
    # Cookies with plainer names are caught as assignments.
    SecretPattern("cookie", r"(?i:\bsid|_sid|remember\w*|csrf|xsrf)=(\S{16})", Proof.RANDOM),
    # A browser's export, whose keys are sorted, so that the name is far from the value.
    SecretPattern(
        "cookie",
        rf"sameSite[^{{}}]{{0,200}}?{_QUOTE}value{_QUOTE}: ?{_QUOTE}(\S{{16}})",
        Proof.RANDOM,
        gate="sameSite",
    ),
    SecretPattern(
        "cookie", r"(?i:cookie)[\"']?[: ] ?[\"']?(?:[^\s;]+; )*?[\w.-]+=(\S{20})", Proof.RANDOM
    ),
    # DB_PASSWORD=…, "apiKey": "…", $conf['secret'] => '…', token: str = "…", **Password:** …
    _named(rf"((?i:{_PLAIN}){_SUFFIX}|(?:TOKEN|AUTH)){_IS}{_START}"),
    _named(rf"((?i:{_VAGUE}){_SUFFIX}){_IS}{_LONG_START}"),
    # define('DB_PASSWORD', '…'), os.Setenv("TOKEN", "…"), setPassword("…"), PASSWORD '…'
    _named(rf"{_NAME}(?:{_QUOTE}(?:, *| +|\) *(?:or|\|\||\?\?) *)|\(|[ \t]+)({_QUOTE}\S{{5}})"),
    # <password>…</password>, <key>Token</key><string>…</string>
    _named(rf"{_NAME}[\"']?(?:</key>\s*<string)?>\s*(?:<!\[CDATA\[)?([^\s<]+\s*</)"),
    # A name and a value side by side: Kubernetes env, appSettings, Terraform variables.
    _named(
        rf"{_NAME}{_QUOTE}?[ ,{{]*(?:{_LINE}(?:(?:type|sensitive|description) *=.*{_LINE})*)?"
        rf"{_QUOTE}?(?:--|Parameter)?(?i:value|default|body){_QUOTE}? *[:= ] *{_START}"
    ),
    _named(rf"{_NAME}: *[|>]-?{_LINE}{_START}"),  # a YAML block scalar
    _named(
        rf"{_NAME}{_QUOTE}? *[:=] *\(?{_LINE}({_QUOTE}[^\s\"'`]{{8}})"
    ),  # wrapped by a formatter
    # --token …, -Password …, ENV API_KEY …, aws configure set aws_secret_access_key …
    _named(rf"(?:(?:^|\s)--?|\b(?:ENV|ARG|setx?|SetEnv|-g?x) +)[\w.:/@-]*?{_NAME} +{_START}"),
    _named(rf"{_NAME}[`*]* *{_BAR} +([^\s|]+ +{_BAR})"),  # a row of a table
    # Programs that take a password in a flag or a position of their own.
    _flag(r"mysql\w*|mariadb[\w-]*|7za?", "-p"),
    _flag(r"sshpass|login|mongo(?:sh|dump|restore|export|import)?", "-p ?"),
    _flag("sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub|ipmitool", "-P ?"),
    _flag("redis-cli", "-a "),
    _flag(r"ldap(?:search|add|modify|whoami)", "-w ?"),
    _flag("rabbitmqctl|net use", r"(?:(?:add_user|change_password) |/user:)\S+ "),
    _flag("gh secret set", "(?:--body[ =]|-b ?|<<< ?)"),
    _flag("openssl", "-(?:[kK]|hmac) "),
    _flag("ssh-keygen", "-[NP] "),
    _flag(r"security (?:add-\w+-password|\w+-keychain)", "-[wp] "),
    _flag("keyvault secret set|ssm put-parameter", "--value[ =]"),
    _flag("(?:un)?rar", "-h?p"),
    _flag("htpasswd", r"-\w*b\w* (?:\S*[/.]\S* )\S+ "),
    _last_word(
        "htpasswd|mosquitto_passwd", rf"(?: {_OPTION})* -\w*b\w*(?: {_OPTION})*(?: {_BARE}){{1,2}}"
    ),
    _last_word("vault operator unseal|mkpasswd|rclone obscure", rf"(?: {_OPTION})*"),
    _last_word("vault login", rf"(?: {_OPTION})*")._replace(proof=Proof.MIXED),
    _last_word("openssl passwd|ansible-vault encrypt_string", rf"(?: {_OPTION})*"),
    _last_word("wpa_passphrase|(?:doppler |user-)secrets set|config set --secret", rf" {_BARE}"),
    _last_word(r"(?:add-)?authtoken|config set \S*:_(?:authToken|auth|password)", "")._replace(
        proof=Proof.MIXED
    ),
    _password(  # Every field of a secret is one, whatever it is called.
        r"(?:create secret generic[^\n|;&]*?--from-literal[ =]|(?:secrets set|kv p(?:ut|atch))"
        r"[^\n|;&]*? )\W?\w[\w.-]*=([^\s@\xff-])",
        gate="--from-literal|secrets set |kv p(?:ut|atch) ",
    ),
    SecretPattern(  # A passphrase, which anywhere else would pass for prose.
        "password",
        r"""(?:gh secret set[^\n|;&]*? (?:--body|-b)|openssl[^\n|;&]*? -k)[ =]?(["'])""",
        Proof.FORMAT,
        r"""(?:'([^'<\xff]+ [^'\xff]+)'|"([^"$`<\xff]+ [^"$`\xff]+)")""",
        gate="gh secret set |openssl ",
    ),
    SecretPattern(
        "token",
        r"\w (?:login|[\w-]*auth-?token|[\w-]+-(?:token|key)) +([\w+/-]{24})",
        Proof.TOKEN,
        _DRAWN,
        r"(?:login|token|-key) +[\w+/-]*\d",
    ),
    # A browser test that fills in a form: getByLabel("Password").fill("…")
    _maybe_password(
        rf"(?i:password)[^\n(]{{0,12}}\)?\)\.(?:fill|type|send_?[kK]eys|setValue)\(({_QUOTE})",
        gate=r"\.(?:fill|type|send_?[kK]eys|setValue)\(",
    ),
    _maybe_password(r"\s(?:-[uUa] ?|--(?:proxy-)?(?:user|auth)[ =])\W?[\w.@/-]+[:%]([^\s/])"),
    _password(
        r"(?i:pass)\w*[=:] ?((?:[a-z]{4} ){3}[a-z]{4})(?:\s|$)", r"(.{19})"
    ),  # Google's app passwords
    _password(r"-pass(?:in|out|word)? pass:(\S)"),  # openssl
    _password(r"ConvertTo-SecureString +(?:-\w+ +)*([\"'])"),  # PowerShell
    _password(r"(?i:identified (?:with \w+ )?by) +([\"'\\])"),  # SQL
    _password(rf"(?:echo|printf) (?:-n )?(?:\W?\w+:)?(\S+) *\|[^\n|]*(?:{_STDIN})", gate=_STDIN),
    _password(rf"(?:^|[^\w:.-])[\w.*-]+{_PGPASS}([^\s:]{{4}})", gate=_PGPASS),
    _maybe_password(r"\b(?:requirepass|masterauth|AUTH) +(\S{6})"),  # Redis
    # auth=("ana", "…"), smtp.login("ana", "…"), getConnection(url, "ana", "…")
    _maybe_password(rf"(?i:auth|login|credentials?|connection) ?=? ?\((?:[^\s(),]+, *)+({_QUOTE})"),
    # The secret that follows its id: an AWS credentials CSV, a Twilio client.
    SecretPattern(
        "secret", rf"\b(?:AKIA\w{{16}}|AC{_HEX}{{32}})[\s,:\"'\\]+([\w+/])", Proof.RANDOM, _DRAWN
    ),
    # .netrc, "my password is …", "the password for staging: …", "sign in as ana / …"
    _maybe_password(rf"{_SAID}[ \t]+(\S{{6}})"),
    _maybe_password(rf"{_SAID}(?: [\w@.'-]+)*?(?: is| was| to| as| now|:| =| -):?\s+(\S{{6}})"),
    _maybe_password(rf"{_SAID}(?: [\w@.'-]+)+: +(\S{{8}})"),
    _maybe_password(rf"{_SIGN_IN}(?: \w+){{0,4}}:? [\w@.+-]+(?: / |:)([^\s/]{{6}})"),
    _maybe_password(rf"{_SIGN_IN}(?: is| are| as| with|:) [\w@.+-]+/([^\s/]{{6}}[^\s/]*(?:\s|$))"),
    _password(r"(?i:pass(?:word|phrase)) is:? ([\"'`]\w)"),
    SecretPattern(  # "the api key for staging is …"
        "secret",
        rf"{_SAID_KEY}(?:,? [A-Za-z'()-]+)*?(?:[,:]? +|(?::| is)\s+)[\"'`]*([\w+/~-]{{20}})",
        Proof.SPOKEN,
        _DRAWN,
    ),
    SecretPattern(  # "… is the api key"
        "secret",
        rf"([\w+/=-]+)[\"'`]? (?:is|as) (?:the|my|our|your) (?:\w+ )?{_SAID_KEY}",
        Proof.SPOKEN,
        _DRAWN,
        gate=rf" (?:is|as) (?:the|my|our|your) (?:\w+ )?{_SAID_KEY}",
    ),
    SecretPattern(
        "token", rf"{_WORD_EDGE}([a-z]{{2,8}}_{_HEX}{{40}})", Proof.TOKEN, _DRAWN, f"_{_HEX}{{40}}"
    ),
    # Any vendor's token: a prefix that says "key", or any prefix before a jumble of both cases.
    SecretPattern(
        "token",
        rf"{_WORD_EDGE}((?:[a-z]+[_-]|[a-zA-Z]{{1,4}})?{_KEY_PREFIX}(?:[_.-]{_B62}+)*[_.-]{_B62}{{20}})",
        Proof.TOKEN,
        _DRAWN,
        gate=rf"{_KEY_PREFIX}[_.-][\w-]*(?:\d[a-z]+\d|[a-z][A-Z]{{2}}|\d[A-Z])",
    ),
    SecretPattern(
        "token",
        rf"{_WORD_EDGE}([A-Za-z]{_B62}*[_.-][\w-]*{_JUMBLE}[\w-]{{3}})",
        Proof.PREFIXED,
        r"([a-z\d]{2,8}_[\w+/]{80,}(?![\w+/])=*|(?:\w{1,6}\.)?[\w-]+(?![\w-])=*)"
        r"(?!=|\.[a-z]{2,4}\b|[+/]\w)",
        gate=rf"[_.-][\w-]*{_JUMBLE}",
    ),
    # Whatever syntax the rules above do not know.
    SecretPattern(
        "secret",
        r"""(?:[\s"'`(\[=:,>]|\\n)([\w+/-]{24})""",
        Proof.NEARBY,
        _whole(r"[\w+/-]{24,512}=*") + r"(?![(\w]|\.\w)",
        gate=rf"(?:\d[A-Za-z]+\d|{_JUMBLE}){_B62}{{11}}",
    ),
)

# Where two rules find the same value, the earlier one names it.
RULES = PRIVATE_KEY_RULES + VENDOR_RULES + CONTEXT_RULES
