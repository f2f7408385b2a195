"""Secrets that only the command around them gives away."""

import pytest

from counsel.core.redaction import redact
from counsel.core.redaction.printed import without_printed
from tests.support.terminals import everything_on_disk, ran, record

VALUE = "pear7tree"


@pytest.mark.parametrize(
    "line",
    [
        "gh secret set DEPLOY --body {}",
        "gh secret set DEPLOY -b'two {} words' -R a/b",
        "vault login -no-print {}",
        "vault kv put secret/app user=ana1 db={}",
        "htpasswd -b -C 10 -B users ana '{}'",
        "htpasswd -nb ana {} | tee users",
        "openssl enc -aes-256-cbc -k {} -in a",
        "openssl passwd -6 {}",
        "kubectl create secret generic db --from-literal=a=ana1 --from-literal=b={}",
        "aws ssm put-parameter --name db --type SecureString --value {}",
        "security add-generic-password -a ana -s x -w {}",
        "ssh-keygen -t ed25519 -N {}",
        "ngrok config add-authtoken {}",
        "npm config set //npm.example.com/:_authToken {}",
        "dotnet user-secrets set Db {}",
    ],
)
def test_an_argument_that_can_only_be_a_secret_is_redacted(line):
    assert VALUE not in redact(line.format(VALUE))


@pytest.mark.parametrize(
    "line",
    [
        "run vault login first",
        "vault login -method=userpass username=ana",
        'gh secret set A --body "$(cat key file)"',
        "ssh-keygen -N '' -f id",
        "kubectl create configmap a --from-literal=colour=blue7",
        "the secrets set by users",
    ],
)
def test_its_look_alikes_are_left(line):
    assert redact(line) == line


@pytest.mark.parametrize(
    ("command", "output", "kept"),
    [
        ("printenv DB_PASSWORD", VALUE, "[redacted:secret]"),
        ("echo $AWS_SECRET_ACCESS_KEY | base64", VALUE, "[redacted:secret]"),
        ('printf "%s\\n" "${PGPASSWORD}"', f"a {VALUE} b", "[redacted:secret]"),
        ('echo "it is: $API_TOKEN"', f"it is: {VALUE}", "it is: [redacted:secret]"),
        ("docker exec db printenv MYSQL_PWD", VALUE, "[redacted:secret]"),
        ("sh -c 'echo $STRIPE_KEY'", VALUE, "[redacted:secret]"),
        ("echo $env:DB_PASSWORD", VALUE, "[redacted:secret]"),
        ("node -p process.env.DB_PASSWORD", VALUE, "[redacted:secret]"),
        ("aws configure get aws_secret_access_key", VALUE, "[redacted:secret]"),
        ("cat /run/secrets/db", VALUE, "[redacted:secret]"),
        ("gh auth token; make", f"{VALUE}\nnothing to do", "[redacted:secret]\nnothing to do"),
    ],
)
def test_what_a_command_was_asked_to_reveal_is_redacted(command, output, kept):
    assert without_printed(command, output) == kept


@pytest.mark.parametrize(
    "command",
    [
        "echo $PWD",
        "echo $TOKEN_FILE $MAX_TOKENS $MONKEY",
        "echo ${#API_KEY}",
        "echo $API_KEY | wc -c",
        "echo $API_KEY > .env; make",
        'curl -H "Authorization: $TOKEN" localhost',
        "cat src/token.py",
    ],
)
def test_other_output_is_left(command):
    assert without_printed(command, VALUE) == VALUE


def test_an_agents_call_and_a_recorded_terminal_are_both_covered(world):
    world.save(world.session().run("printenv DB_PASSWORD", VALUE))
    assert record(ran("printenv DB_PASSWORD", VALUE))[0][1] == "[redacted:secret]"
    assert [event.output for event in world.events()] == ["[redacted:secret]"] * 2
    assert VALUE.encode() not in everything_on_disk(world.state)
