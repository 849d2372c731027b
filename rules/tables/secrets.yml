# What security_gate takes for a secret.
#
# pattern      Runs over whole files, so it starts with fixed text and its repeats are bounded or cannot overlap.
#              The match is the secret, or its group `value`. Its group `body` is tested for being a placeholder.
# any_case     The pattern is in lower case and runs over the lowered text.
# starts_word  The prefix is so short that inside a word or encoded data it is chance.
# detector     A plugin of detect-secrets. It is slow, so it sees only the text round a match, and finds the value.
# outcome      fail (the default), hold, pass (a warning) or skip (silent).
# in_samples   The outcome in tests and documentation, where it differs.
gitlab-token:
  what: a GitLab token
  pattern: 'gl(?:pat|oas|dt|rtr?|cbt|ptt|ft|imt|agent|wt|soat|ffct)-(?P<body>[\w-]{20,2000}(?:\.[\w-]{2,2000}){0,2})'
gitlab-runner-registration-token:
  what: a GitLab runner registration token
  pattern: 'GR1348941(?P<body>[\w-]{20,50})'
gitlab-session:
  what: a GitLab session cookie
  pattern: '_gitlab_session=(?P<value>[0-9a-f]{32})'
github-token:
  what: a GitHub token
  starts_word: true
  pattern: 'g(?:h[pousr]|ithub_pat)_(?P<body>\w{36,255})'
aws-access-key:
  what: an AWS access key
  starts_word: true
  pattern: 'A(?:KI|SI|BI|CC)A(?P<body>[A-Z0-9]{16})(?![A-Za-z0-9+/])'
aws-secret-key:
  what: an AWS secret key
  any_case: true
  pattern: 'secret_?(?:access_?)?key["'']? {0,20}[:=,>]{1,2} {0,4}["'']?(?P<value>(?![0-9a-f]{40})[a-z0-9+/]{40})(?![\w+/=(.])'
google-api-key:
  what: a Google API key
  starts_word: true
  pattern: 'AIza(?P<body>[\w-]{35})(?![\w+/-])'
google-oauth-secret:
  what: a Google OAuth secret
  pattern: 'GOCSPX-(?P<body>[\w-]{28})'
model-api-key:
  what: an Anthropic or OpenAI key
  starts_word: true
  pattern: 'sk-(?:(?:ant|proj|svcacct|admin)-(?P<body>[\w-]{32,300})|[A-Za-z0-9]{48}(?![\w-])|\w{20}T3BlbkFJ\w{20})'
hugging-face-token:
  what: a Hugging Face token
  starts_word: true
  pattern: 'hf_(?P<body>[A-Za-z0-9]{34})(?!\w)'
npm-token:
  what: an npm token
  starts_word: true
  pattern: 'npm_(?P<body>[A-Za-z0-9]{36})(?!\w)'
docker-token:
  what: a Docker Hub token
  pattern: 'dckr_[po]at_(?P<body>[\w-]{27,40})'
vault-token:
  what: a Vault token
  pattern: 'hv[sb]\.(?P<body>[\w-]{90,300})'
stripe-key:
  what: a Stripe key
  pattern: 'k_live_(?<=[sr]k_live_)(?P<body>[A-Za-z0-9]{20,250})'
private-key:
  what: a private key
  in_samples: hold
  # The key itself must follow: code that handles keys has the first line alone.
  pattern: '-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?!-----)[\s\S]){0,300}?(?P<value>[A-Za-z0-9+/]{40}(?:[A-Za-z0-9+/=\s]|\\[nr]){0,400})'
putty-key:
  what: a private key
  in_samples: hold
  pattern: 'Private-Lines: [0-9]{1,3}\s{1,20}(?P<value>[A-Za-z0-9+/]{40,64})'
url-password:
  what: a password in a URL
  in_samples: hold
  pattern: '://[\w.%+-]{0,100}:(?P<value>[^\s/:@"''`<>{}$\\\[\]()]{6,200})@(?P<host>[\w.-]{1,200})'

azure-storage-key: {what: an Azure storage key, pattern: 'AccountKey=[A-Za-z0-9+/]{86}', detector: azure_storage_key.AzureStorageKeyDetector}
slack-token: {what: a Slack token, pattern: 'xox[abposr]-[0-9]{8}', detector: slack.SlackDetector}
slack-webhook: {what: a Slack webhook, pattern: 'hooks\.slack\.com/services/T', detector: slack.SlackDetector}
pypi-token: {what: a PyPI token, pattern: 'pypi-AgE[\w-]{70}', detector: pypi_token.PypiTokenDetector}
sendgrid-key: {what: a SendGrid key, pattern: 'SG\.[\w-]{22}\.', detector: sendgrid.SendGridDetector}
square-secret: {what: a Square secret, pattern: 'sq0csp-[\w-]{43}', detector: square_oauth.SquareOAuthDetector}
mailchimp-key: {what: a Mailchimp key, pattern: '-us[0-9](?<=[0-9a-f]{32}-us.)', detector: mailchimp.MailchimpDetector}
telegram-token: {what: a Telegram token, pattern: ':AA(?<=[0-9]{8}:AA)[\w-]{33}(?![\w-])', detector: telegram_token.TelegramBotTokenDetector}
json-web-token:
  what: a signed JSON Web Token
  in_samples: skip
  pattern: 'eyJ(?<![\w-]eyJ)[\w-]{10,2000}\.eyJ[\w-]{10,8000}\.[\w-]{20,2000}'

random-credential:
  what: a random value that is named like a secret
  outcome: hold
  in_samples: skip
  any_case: true
  pattern: &named '(?:passw(?:or)?d|secret(?:_?key(?:_base)?)?|token|api_?key|private_?key|access_?key)["'']? {0,20}(?::=|=>|[:=]) {0,4}(?:["''](?P<value>[^\s"''<>{}]{7,200})["'']|(?P<bare>[\w+/!@#^&-]{8,200}={0,2})\r?(?:\n|\Z))'
named-like-a-secret:
  what: a value that is named like a secret
  outcome: pass
  in_samples: skip
  any_case: true
  pattern: *named
random-string:
  what: a string that is as random as a key
  outcome: pass
  in_samples: skip
  pattern: '["''](?P<value>[\w+/-]{32,128}={0,2})["'']'
