# yaml-language-server: $schema=vendor.schema.json
# Built from dated public evidence. It has not been run against the live site.
version: 1
title: Claude
url: https://claude.ai/new
hosts: [claude.ai]
conversation: '^/chat/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})/?(?:[?#]|$)'
continues: true
request: '/completion$'

models:
  opus: {model: 'Opus *'}
  sonnet: {model: 'Sonnet *'}
  haiku: {model: 'Haiku *'}

walls:
  challenge:
    - {selector: '#challenge-form, #challenge-running, iframe[src*="challenges.cloudflare.com"]', bare: true}
    - {selector: '#challenge-error-text, .main-wrapper[role="main"] noscript', bare: true}
    - {selector: 'title', text: '^Just a moment\.\.\.$', bare: true}
  signed-out:
    - '[data-testid="login-with-google"]'
    - {url: '^https?://[^/]+/login\b'}
  consent: {selector: '[role="dialog"]', text: '^Allow Claude to'}
throttled:
  selector: '[role="dialog"], [role="alert"]'
  text: &limit "You've reached your .*limit|You hit your limit"
notices:
  selector: '[role="alert"], [role="dialog"]'
  text: &trouble "capacity constraints|isn't working right now|couldn't connect to Claude|(wasn't|not) sent|exceed the length limit|response was interrupted"

layouts:
  transcript:
    evidence: {date: 2026-11, kind: capture}
    # The composer is the same in both layouts, so an empty chat is read with this one.
    detect: >-
      [data-testid="transcript-row"],
      body:not(:has([data-test-render-count])) [data-testid="chat-input"]
    composer:
      editor: '[data-testid="chat-input"][contenteditable="true"]'
      send: 'button[data-testid="chat-input-send"], button[aria-label="Send message" i]'
      stop: '[data-testid="chat-input-stop"], button[aria-label="Stop response"]'
    uploads:
      input: 'input[data-testid="file-upload"]'
      chip: '[data-testid="file-thumbnail"]'
      busy: '[data-testid="file-thumbnail"] .animate-spin'  # A guess: no marker of a finished upload is known.
      remove: '[data-testid="file-thumbnail"] button'
    turns:
      row: '[data-testid="transcript-row"]'
      user: '[data-testid="user-message"]'
      id: {selector: '[data-turn-key]', attribute: data-turn-key}
    answer:
      block: '.standard-markdown, .progressive-markdown'
      drop:
        - '[data-cds="TurnStatus"], [data-testid="TurnStatus"], [data-testid="tool-status-pill"]'
        - '[data-find-omitted], [data-testid="file-thumbnail"]'
      chrome: '[data-testid="message-actions"], [role="group"]:has([data-testid^="action-bar-"]):not(:has(.standard-markdown))'
      images: '[data-testid="assistant-message"] > img'
      files: '[data-testid="file-card"] button'
    signs:
      streaming mark: '[data-is-streaming="true"], [data-perf-row-streaming="true"]'
      streaming label: '[role="article"][aria-label="Currently streaming message"]'
    finished: 'button[data-testid^="action-bar-"]'
    confirmed: '[data-perf-row="assistant"][data-perf-row-streaming="false"]'
    errors:
      # The containers are not known, so these search the row's text outside the prompt and the answer.
      rate-limited: {selector: &row '[role="article"], [data-test-render-count]', text: *limit}
      interrupted: {selector: *row, text: "Claude's response was interrupted"}
      site-error:
        - {selector: '[role="alert"], [data-testid="failed-send-status-region"]', text: '\w'}
        - {selector: *row, text: *trouble}
    flaws:
      needs-continue:
        - {selector: 'button', text: '^(Continue|続ける)$'}
        - {selector: *row, text: 'reached its (tool-use|max length) limit'}
      two-candidates: {selector: 'button', text: '^Prefer this response$'}
      answer-elsewhere: '[data-testid="frame-card-open"], .artifact-block-cell, iframe[src*="claudeusercontent.com"]'
    markdown:
      code: {block: '[role="group"]:has(pre), pre', body: 'pre code'}
      citation: 'a[class*="group/tag"]'
      copy_button: >-
        button[data-testid="action-bar-copy"],
        [data-testid="message-actions"] button:is([aria-label="Copy"], [aria-label="コピー"])
    picker:
      model:
        open: &trigger '[data-testid="model-selector-dropdown"]'
        more: {selector: '[role="menuitem"][aria-haspopup]', text: '^More models'}
        locked: {selector: 'button', text: '^Upgrade'}
      effort:
        open: [*trigger, {selector: '[role="menuitem"][aria-haspopup]', text: '^Effort'}]

  september-2026:
    extends: transcript
    evidence: {date: 2026-09-27, kind: capture}
    detect: '[data-test-render-count], .font-claude-response, .font-claude-message'
    turns:
      row: '[data-test-render-count]'
      user: '[data-test-render-count]:has([data-testid="user-message"])'
      prompt: '[data-testid="user-message"]'
      id: null
    answer:
      # Status headers. The same class recurs inside the row that holds the step's text.
      drop: ['.row-start-1:not(.row-start-2 *)', '[data-testid="file-thumbnail"]']
    confirmed: '[data-is-streaming="false"]'
