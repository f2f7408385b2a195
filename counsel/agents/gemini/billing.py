"""Whom Gemini CLI sends its requests to, and who pays for them."""

GOOGLE = "google"  # Its log does not tell one of Google's services from another.
# By the kind of login. All are billed by the token.
PAYERS = {
    "gemini-api-key": "the API account behind your Gemini key",
    "vertex-ai": "your Google Cloud account",
    "gateway": "your account with the gateway in GOOGLE_GEMINI_BASE_URL",
}
