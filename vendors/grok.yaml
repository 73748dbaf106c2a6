# yaml-language-server: $schema=vendor.schema.json
# Built from dated public evidence. It has not been run against the live site.
version: 1
title: Grok
url: https://grok.com/
hosts: [grok.com]
conversation:
  - '^/(?:c|chat)/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})/?(?:[?#]|$)'
  - '^/project/[^?#]+\?(?:[^#]*&)?chat=([0-9a-f-]{36})(?:[&#]|$)'
continues: true
timeout: 10m
request: '/rest/app-chat/conversations/(new|[^/]+/responses)$'

models:
  auto: {model: Auto}
  fast: {model: Fast}
  expert: {model: Expert}
  heavy: {model: Heavy, timeout: 60m}

walls:
  challenge:
    - {selector: '#challenge-form, #challenge-running, iframe[src*="challenges.cloudflare.com"]', bare: true}
    - {selector: '#challenge-error-text, .main-wrapper[role="main"] noscript', bare: true}
    - {selector: 'title', text: '^Just a moment', bare: true}
  signed-out:
    - 'a[href^="/sign-in"], a[href*="grok.com/sign-in"], a[href*="accounts.x.ai/sign-in"]'
    - {url: '^https://accounts\.x\.ai/'}
  consent: {selector: '[role="dialog"]', text: 'birth year|Confirm your age'}
throttled:
  selector: '[role="dialog"], [role="alert"]'
  text: &limit 'Message limit reached|Too many requests|High Demand|under heavy usage'
notices: {selector: '[role="alert"]', text: 'unable to finish|Something went wrong|not sent'}

placeholders:
  outlasts: 'Reconnecting(…|\.\.\.)'
  yields: 'Thinking( about your request)?'
canned:
  rate-limited: '(High Demand )?Grok is under heavy usage right now\..*|Message limit reached\.?'
  site-error:
    - '(No response\. ?)?Grok was unable to finish replying\.( ?Please try again later or use a different model\.)?'
    - 'No response\.'

layouts:
  current:
    evidence: {date: 2026-11-10, kind: capture}
    detect: '[data-testid="chat-transcript-scroller"], [data-testid="chat-input"], [data-testid="assistant-message"]'
    composer:
      editor: '[data-testid="chat-input"] .ProseMirror[contenteditable="true"]'
      send: 'button[data-testid="chat-submit"]'
      stop: 'form button[aria-label="Stop model response"], form button:has(g[id="name=player-stop"])'
    uploads:
      input: 'input[type="file"][name="files"]'
      chip: 'form :has(> button:is([aria-label="Remove this attachment"], [aria-label="Remove image"]))'
      busy: 'form .animate-spin'  # A guess: no marker of a finished upload is known.
      remove: 'form button:is([aria-label="Remove this attachment"], [aria-label="Remove image"])'
    turns:
      row: '[id^="response-"]:is(.items-end, .items-start)'
      user: '[id^="response-"].items-end'
      prompt: '.message-bubble'
      id: {attribute: id}
      order: vertical  # Slots are reused and placed by transform.
    answer:
      block: '.response-content-markdown'
      drop: ['.thinking-container', '[data-no-copy]', '.no-copy']
      chrome: '.action-buttons'
      file_hosts: '*.grok.com'  # A guess.
      images: '.inline-media-container img'
      files: '.inline-media-container a[download]'
    signs:
      spinner: '.message-bubble .grok-bot'
      thinking label: '[data-testid="canvas-working-indicator"]:not([data-settled])'
      text animation: '[data-sd-animate], [data-streaming="true"]'
      reconnect notice: {selector: '.message-bubble', text: '^Reconnecting'}
    finished: '.action-buttons button'
    errors:
      rate-limited: {selector: '.message-bubble, [role="alert"]', text: *limit}
      site-error:
        - {selector: '[role="alert"]', text: '\S'}
        - {selector: '.message-bubble', text: 'Grok was unable to finish replying|^No response\.'}
    # The markup of these is not known; the selectors are guesses.
    flaws:
      two-candidates: {selector: 'button', text: '^Prefer this response$'}
      needs-continue: {selector: '.message-bubble button', text: '^(Continue|続ける)$'}
      answer-elsewhere: '[data-testid*="artifact"], iframe'
    markdown:
      code: {block: '[data-testid="code-block"], pre', body: 'pre code', unlabelled: [text]}
      inline_code: 'span[class~="!font-mono"]'
      copy_button: >-
        .action-buttons button:is([aria-label="Copy response"], [aria-label="Copy"], [aria-label="回答をコピー"],
        [aria-label="Копировать ответ"])
    picker:
      model:
        open: '#model-select-trigger'
        options: '[role="menuitemradio"], [role="menuitem"]'
        label: '^\w+'
        shown: '#model-select-trigger'

  march-2026:
    extends: current
    evidence: {date: 2026-03-23, kind: capture}
    detect: '.response-content-markdown, form .query-bar'
    composer:
      editor: 'form .ProseMirror[contenteditable="true"]'
      send: 'form button[type="submit"]'
    turns: {order: document}
