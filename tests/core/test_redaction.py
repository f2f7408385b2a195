"""Secrets go, look-alikes stay, and only real vendor keys count as leaks."""

import json
from base64 import b64encode
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from counsel.core.redaction import leaks, redact
from counsel.upkeep.upgrade.redaction import redact_again
from tests.support import other_secrets, planted_secrets

SEEDS = range(20)

# More syntaxes, in the notation of planted_secrets.
OTHER_SECRETS = r"""
argument | jwt.sign({ sub: 1 }, '«{b62:40}»')
converted | var signingKey = []byte("«{b62:44}»")
named_after | request.setValue("«{hex:32}»", forHTTPHeaderField: "X-API-Key")
printed | $ echo $SERVICE_API_KEY¶«{hex:64}»
app_password | MAIL_PASSWORD=«kqzt wbnx plrd mvgh»
wrapped | const ADMIN_KEY =¶  "«{b62:48}»";
login_argument | tool login «{hex:40}»
form | page.getByLabel('Password').fill('«{pw}»')
box_table | │ Secret Key │ «{hex:64}» │
prefixed_hex | it rejects «acme_{hex:64}» now
exclaimed | db.password=«{human}!»
toml | [db]¶password = "«{pw}»"
ini | [client]¶password = «{human}»
ini_word | password = «swordfish»
compose | POSTGRES_PASSWORD: «hunter2»
compose_list |   - MYSQL_ROOT_PASSWORD=«rootroot»
properties | spring.datasource.password=«{pw}»
dotted_key | sendgrid.api.key=«{b62:30}»
hcl | variable "db_password" {¶  type = string¶  default = "«{pw}»"¶}
php_define | define('DB_PASSWORD', '«{pw}»');
php_array | 'secret' => '«{hex:40}»',
go | token := "«{hex:40}»"
go_typed | var apiKey string = "«{b62:24}»"
rust | const API_TOKEN: &str = "«{low:32}»";
ruby | ENV['API_KEY'] ||= '«{b62:24}»'
python_default | os.getenv("SECRET_KEY", "«{url:50}»")
django | SECRET_KEY = 'django-insecure-«{low:12}(#{low:12}$={low:12}»'
js_default | process.env.JWT_SECRET || '«{b62:20}»'
java_setter | ds.setPassword("«{pw}»");
java_connection | DriverManager.getConnection(url, "app", "«{pw}»");
requests_auth | requests.get(url, auth=("ana", "«{pw}»"))
powershell | $env:API_TOKEN = "«{b62:32}»"
powershell_secure | ConvertTo-SecureString "«{pw}»" -AsPlainText -Force
dockerfile | ENV DB_PASSWORD «{human}»
fish | set -gx SERVICE_TOKEN «{hex:32}»
k8s_env | - name: DB_PASSWORD¶  value: "«{pw}»"
k8s_env_numbered |     11→  - name: API_TOKEN¶    12→    value: «{b62:32}»
k8s_literal | kubectl create secret generic db --from-literal=password=«{pw}»
kubeconfig |     client-key-data: «LS0tLS1CRUdJTi{b64:200}»
name_value_json | {"name": "SMTP_PASS", "value": "«{human}»"}
app_settings | <add key="ApiKey" value="«{hex:32}»" />
plist | <key>APIToken</key>¶<string>«{b62:32}»</string>
yaml_block | client_secret: >-¶  «{b62:32}»
npmrc | //registry.example.com/:_authToken=«{uuid}»
docker_config | {"auths": {"r.example.com": {"auth": "«{basic}»"}}}
pgpass | db.example.com:5432:shop:app:«{pw}»
jdbc | jdbc:postgresql://db/shop?user=app&password=«{pw}»&ssl=true
odbc | Server=db;Uid=sa;Pwd=«{pw}»;Encrypt=yes
oracle | jdbc:oracle:thin:scott/«{human}»@db:1521/orcl
go_dsn | app:«{pw}»@tcp(db:3306)/shop
url_token | git clone https://«{hex:40}»@git.example.com/a.git
url_sentry | https://«{hex:32}»@o1.ingest.example.com/42
url_key | https://api.example.com/v1?key=«{b62:39}»&q=1
numbered |    12→STRIPE_KEY=«{b62:32}»
diff | +  "refresh_token": "«{url:64}»",
escaped_newline | "A=1\nDB_PASS=«{pw}»\nB=2"
escaped_twice | {\\\"api_key\\\":\\\"«{hex:32}»\\\"}
escaped_vendor | "one\n«gh¦p_{b62:36}»\ntwo"
suffix | API_KEY_STAGING=«{b62:32}»
vault_secret_id | secret_id=«{uuid}»
wireguard | PrivateKey = «{b64:43}=»
laravel | APP_KEY=base64:«{b64:43}=»
wifi | psk="«{phrase}»"
accents | PASSWORD=«Pässwörd{num:6}»
markdown | **Password:** `«{pw}»`
table | | API key | «{b62:32}» |
header_token | Authorization: token «{hex:40}»
header_azure | Ocp-Apim-Subscription-Key: «{hex:32}»
header_json | {"Authorization": "Bearer «{url:40}»"}
set_cookie | Set-Cookie: _shop=«{b62:40}»; HttpOnly
sshpass | sshpass -p '«{pw}»' ssh ana@host
redis_cli | redis-cli -h cache -a «{b62:20}» ping
redis_conf | requirepass «{b62:20}»
sqlcmd | sqlcmd -S db -U sa -P «{pw}»
keytool | keytool -list -storepass «{human}»
openssl | openssl pkcs12 -passin pass:«{human}»
aws_configure | aws configure set aws_secret_access_key «{b64:40}»
aws_csv | AK¦IA{b32:16},«{b64:40}»
gh_secret | gh secret set DEPLOY_TOKEN --body "«{b62:32}»"
stdin | echo "«{pw}»" | docker login -u ci --password-stdin
sql | CREATE USER app IDENTIFIED BY '«{pw}»';
prose_quoted | the wifi passphrase is "«{phrase}»"
prose_pair | creds are admin/«{human}»
spaces | "Password" : "«My Dog {num:4}!»"
rabbitmq | rabbitmqctl add_user app «{pw}»
prefixed_base64 | try «acme_{b62:40}/{b64:80}» instead
prose_for | the password for the staging box is «{pw}»
prose_changed | I changed the password to «{human}».
prose_next_line | here is my token:¶«{b62:40}»
prose_hex | use this api key «{hex:32}» for now
prose_after | «{b62:32}» is the api key
pem_tail | «{body}»¶-----END RSA PRIV¦ATE KEY-----
putty | Private-Lines: 5¶«{body}»¶Private-MAC: 00
prefixed_url | try «nvapi-{url:64}» instead
prefixed_hex | try «sk-{hex:32}» instead
prefixed_long_hex | try «rubygems_{hex:48}» instead
prefixed_upper | try «PMAK-{hex:24}-{hex:34}» instead
prefixed_dot | try «pat{b62:14}.{hex:64}» instead
suffixed | mailchimp gave «{hex:32}»-us14
prefixed | try «acme_{b62:48}» instead
pem_encrypted | -----BEGIN PRIV¦ATE KEY-----¶Proc-Type: 4,ENCRYPTED¶DEK-Info: DES,{up:16}¶¶«{body}»
pem_numbered | 1→-----BEGIN EC PRIV¦ATE KEY-----¶ 2→«{b64:64}¶ 3→{b64:10}==»¶ 4→-----END EC
"""

OTHER_HARMLESS = r"""
version | "client-secret": "«^1.2.3-beta»"
label_rule | "password": "«Must be 8 characters»"
typescript | password: «string»;
zod | password: «z.string().min(8)»,
attribute | self.password = «password»
variable | token = «otherSubjectToken»
variable_digit | secret = «base64Secret»;
variable_go | Password: «cfg.DB.Password»,
rust_type | api_key: «Option<String>»,
ruby_env | password: «<%= ENV['DB_PASSWORD'] %>»
terraform | password = «var.db_password»
helm | password: «{{ .Values.password }}»
powershell | -Password «$securePassword»
label | "password": "«Enter your password»"
label_short | passwordLabel: "«Passwort»"
input | <input type="password" «name="password"» autocomplete="current-password">
fetch | credentials: "«same-origin»"
env_name | API_KEY = "«OPENAI_API_KEY»"
k8s_ref | secretKeyRef:¶  name: «db-v2¶  key: password»
cache_key | Cache restored from key: «setup-go-Linux-x64-{hex:64}»
git_log | {hex:40} rotate the token¶«{hex:40}» fix
commit | the token refresh broke in «{hex:40}»
public_key | PublicKey = «{b64:43}=»
publishable | key is «pk_live_{b62:24}»
page_token | "nextPageToken": "«{b62:32}»"
key_id | kms_key_id = "«{uuid}»"
session | session_id=«{uuid}»
call_id | "id": "«call_{b62:24}»"
reasoning_id | «rs_{hex:48}»
camel | «use_createOAuth2TokenExchangeHandlerForV2»
docker_user | docker run -u «1000:1000 -p 8080:80» app
git_push | git push -u «https://example.com/a1/b.git»
mkdir | mkdir -p «build/out2»
mysql_prompt | mysql -u root -p «shop»
test_pass | PASS «src/auth2.test.ts»
go_pass | --- PASS: «TestLogin2FA» (0.00s)
counts | pass: «1234», fail: 0
prose_hash | the password is «bcrypt-hashed» before saving
prose_length | password must be «8-64» characters
prose_utf | encode the password as «base64» first
sed | grep -n «"password" "src/login2.py"»
tokens | max_tokens: «100000»
doc_id | https://docs.example.com/d/«1{url:43}»/edit
"""


def planted(kind: str) -> planted_secrets.Planted:
    return next(secret for secret in planted_secrets.secrets(0) if secret.kind == kind)


def survives(value: str, redacted: str) -> bool:
    size = min(8, len(value))
    return any(value[at : at + size] in redacted for at in range(len(value) - size + 1))


@pytest.mark.parametrize("seed", SEEDS)
def test_secrets_are_removed(seed: int) -> None:
    rows = [*planted_secrets.secrets(seed), *planted_secrets._rows(OTHER_SECRETS, seed)]
    assert [kind for kind, value, line in rows if survives(value, redact(line))] == []


@pytest.mark.parametrize("seed", SEEDS)
def test_look_alikes_are_kept(seed: int) -> None:
    rows = [*planted_secrets.harmless(seed), *planted_secrets._rows(OTHER_HARMLESS, seed)]
    assert [kind for kind, value, line in rows if value not in redact(line)] == []


def test_secrets_are_removed_when_they_share_one_text() -> None:
    secrets = planted_secrets.secrets(0)
    redacted = redact("\n".join(secret.line for secret in secrets))
    assert [secret.kind for secret in secrets if survives(secret.value, redacted)] == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("export DB_PASSWORD=", " && make"),
        ('{"user": "ana", "password": "', '", "port": 5432}'),
        ("Server=db;Pwd=", ";Encrypt=yes"),
        ("postgres://app:", "@db.example.com/app"),
        ("my password is ", ", just log in"),
        ("naïve 日本語 \ud800 \0 password: ", "\n→ next"),
    ],
)
def test_only_the_value_is_replaced(before: str, after: str) -> None:
    assert redact(f"{before}AmberFjord42{after}") == f"{before}[redacted:password]{after}"


def test_a_colour_code_does_not_hide_a_key() -> None:
    token = planted("vcs.github_classic").value
    assert redact(f"\x1b[32m{token}\x1b[0m") == "\x1b[32m[redacted:github-token]\x1b[0m"


def test_a_vendor_key_keeps_its_kind_inside_an_assignment() -> None:
    token = planted("vcs.github_classic").value
    assert redact(f"PASSWORD={token}") == "PASSWORD=[redacted:github-token]"


def test_vendor_keys_and_private_keys_are_leaks() -> None:
    lines = [planted(kind).line for kind in ("cloud.aws_key_id", "key.pem_rsa", "vcs.gitlab")]
    assert leaks(redact("\n".join(lines))) == ["aws-key-id", "private-key", "gitlab-token"]


@pytest.mark.parametrize(
    "text",
    [
        "AK" + "IAIOSFODNN7EXAMPLE",
        "gh" + "p_" + "x" * 36,
        "gh" + "p_" + "0" * 36,
        "gh" + "p_" + "1234abcd" * 4 + "EFGH",
        "sk" + "-ant-api03-this-stands-for-some-real-value-in-the-docs",
        planted("key.jwt").line,
        planted("assign.env_prefixed").line,
    ],
)
def test_examples_jwts_and_passwords_are_redacted_but_are_not_leaks(text: str) -> None:
    redacted = redact(text)
    assert "[redacted:" in redacted
    assert leaks(redacted) == []


@pytest.mark.parametrize("filler", ["0123456789abcdef", "password=", "sk-", "key ", "eyJ", "://a:"])
def test_a_secret_is_found_after_a_long_repetitive_paste(filler: str) -> None:
    token = planted("vcs.github_classic").value
    paste = filler * (100_000 // len(filler))
    assert redact(f"{paste}\n{token}").endswith("\n[redacted:github-token]")


LINES = [row.line for row in (*planted_secrets.secrets(0), *planted_secrets.harmless(0))]
FRAGMENTS = st.one_of(
    st.sampled_from(LINES),
    st.builds(lambda line, at: line[:at], st.sampled_from(LINES), st.integers(0, 60)),
    st.sampled_from([*"\"'\\\n =:@é→\xff\0\udc80", "password=", "[redacted:token]", "[redacted:"]),
    st.text(st.characters(), max_size=8),
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(FRAGMENTS, max_size=8).map("".join))
def test_any_text_can_be_redacted_and_a_second_time_changes_nothing(text: str) -> None:
    once = redact(text)
    assert redact(once) == once
    assert once == text or "[redacted:" in once


def test_a_set_written_without_sight_of_the_rules_is_nearly_all_removed() -> None:
    rows = [row for seed in SEEDS for row in other_secrets.secrets(seed)]
    assert sum(survives(value, redact(line)) for _, value, line in rows) <= 0.05 * len(rows)


def test_a_line_that_hides_each_secret_behind_the_next_is_removed_whole() -> None:
    glued = "KeyToken=23d5a\ud800" + "a.com/:_authToken=4d4138c0-9b66-4e55-b45c-42166f528c7d(" * 30
    once = redact(f"before\n{glued}\nafter")
    assert "4d4138c0" not in once
    assert once.startswith("before\n") and once.endswith("\nafter")
    assert redact(once) == once


@pytest.mark.parametrize(
    "filler", ["\\\\\\\\n", "1 ", "\nComment: x", 'password="a\\"', "token=a,"]
)
def test_a_paste_that_can_be_read_in_many_ways_does_not_stall_the_redactor(filler: str) -> None:
    token = planted("vcs.github_classic").value
    paste = "-----BEGIN PRIVATE " + "KEY-----" + filler * 5_000
    assert redact(f"{paste}\n! {token}").endswith("! [redacted:github-token]")


@pytest.mark.parametrize(
    ("stored", "mended"),
    [
        ('DB_PASSWORD="@ horse battery" make', 'DB_PASSWORD="@" make'),
        ('{"pwd": "@", "password": "@;x=Fjord"}', '{"pwd": "@", "password": "@"}'),
        ('{\\"password\\": \\"@ horse battery\\"}', '{\\"password\\": \\"@\\"}'),
        ('echo "@ was refused"', 'echo "@ was refused"'),
    ],
)
def test_a_quoted_secret_that_was_half_removed_is_removed_whole(stored: str, mended: str) -> None:
    marker = "[redacted:password]"
    assert redact_again(stored.replace("@", marker)) == mended.replace("@", marker)


@pytest.mark.parametrize("times", [1, 2])
def test_a_value_in_a_browsers_export_of_cookies_is_removed(times):
    value = "9f3c71ab04e85d26" + "c7b1f09a4e3d58b26a0c17fe"
    fields = {"name": "auth_token", "path": "/", "sameSite": "lax", "secure": True, "value": value}
    text = json.dumps([fields, fields | {"name": "lang", "value": "en"}], indent=4)
    left = redact(json.dumps(text) if times == 2 else text)
    assert value[8:16] not in left and "en" in left.rpartition("value")[2]


@pytest.mark.parametrize("before", ["web-1  | ", "config/deploy.yml:12:", "deploy/key.pem-"])
def test_a_private_key_goes_whatever_stands_before_each_line(before):
    body = [b64encode(Random(n).randbytes(48)).decode() for n in range(5)] + ["Zk3vQm2Zt7Lp=="]
    armour = "-----{} RSA PRIVATE KEY-----"
    lines = [armour.format("BEGIN"), *body, armour.format("END"), "next"]
    redacted = redact("".join(f"{before}{line}\n" for line in lines))
    assert not any(line[:10] in redacted for line in body)
    assert redacted.endswith(f"{before}next\n")


def test_a_command_in_json_is_read_after_an_escaped_line_end():
    assert "Gecko9896" not in redact(r'{"body": "a\nmysql -u root -pGecko9896jumbo shop\nb"}')
