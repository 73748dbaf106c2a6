# The life of a session. This file is the only definition: `transitions` runs it and the
# diagrams are drawn from it. Guards are in statemachine/core/guards.py.
version: 1
initial: queued

states:
  queued: {meaning: "Stored. Waits for its turn, then opens a tab and writes the prompt."}
  sending: {meaning: "The intent to click Send is stored. The click happens at most once."}
  sent: {meaning: "Our own user turn is on the page; it anchors every later read."}
  polling: {meaning: "No answer text yet: thinking, commentary or placeholders."}
  streaming: {meaning: "There is answer text, and it changes or an in-flight sign shows."}
  stable: {meaning: "No in-flight sign; the stability window is running."}
  complete: {meaning: "The whole final answer is stored. Never changes again.", final: true}
  reattach: {meaning: "The tab is lost, dead or elsewhere; it is being reopened."}
  blocked: {meaning: "Needs a person. Goes on by itself once cleared."}
  timeout-failed: {meaning: "The deadline passed and a last look found no final answer.", final: true}
  failed: {meaning: "Ended with a reason code.", final: true}
  cancelled: {meaning: "Stopped on request.", final: true}

# Order is priority: the first row that passes wins. The trigger is `read` (one observation of
# the page) unless a row names another. A row with no `dest` stays where it is. `do` is what the
# runner does next. A guard that names a cause supplies the reason, unless the row gives one.
transitions:
  # The only way to an answer. It comes first, so the last look at the deadline can take it.
  - source: [stable]
    dest: complete
    when: [page_known, right_conversation, anchored, has_answer, window_elapsed, captured]
    unless: [in_flight, walled, error_shown, flaw_shown, trouble_outstanding, stream_in_doubt,
             ended_with_stream, cut_by_reload, stopped_at_limit, report_missing, unchecked]

  # Then the deadline, so that nothing below can keep a session alive.
  - {source: [queued], dest: failed, when: [out_of_time], reason: not-sent-in-time}
  - {source: [blocked], dest: failed, when: [nobody_came], unless: [clicked]}
  - source: [sending, sent, polling, streaming, stable, reattach, blocked]
    dest: timeout-failed
    when: [out_of_time]

  # Walls. They outrank drift: a sign-in page is not another conversation.
  - source: [queued, sending, sent, polling, streaming, stable, reattach]
    dest: blocked
    when: [walled]
  - {source: [blocked], dest: queued, when: [wall_gone], unless: [clicked]}
  - {source: [blocked], dest: reattach, when: [wall_gone]}
  - {source: [blocked], when: [recheck_due], do: recheck}

  # Drift. It outranks errors: what another chat or a stale page shows is not about us.
  - {source: [sending, sent, polling, streaming, stable], dest: reattach, when: [adrift]}
  - source: [sending, sent, polling, streaming, stable, reattach]
    dest: reattach
    when: [reload_earned]
    do: reopen

  # After a broken stream the page may be stale, errors and all, so only a fresh load counts.
  - {source: [polling, streaming, stable], dest: failed, when: [stream_in_doubt, reload_due, throttled], reason: rate-limited}
  - {source: [polling, streaming, stable], dest: reattach, when: [stream_in_doubt, reload_due, reopenable], do: reopen}
  - {source: [polling, streaming, stable], when: [stream_in_doubt, reload_due], do: search}

  # Failures. Most must settle first: half an answer can look like a canned error.
  - {source: [sending, sent, polling, streaming, stable, reattach], dest: failed, when: [error_shown], unless: [stream_in_doubt]}
  - {source: [polling, streaming, stable], dest: failed, when: [prompt_withdrawn]}
  - {source: [polling, streaming, stable], dest: failed, when: [flaw_shown, settled]}
  - {source: [sending, polling, streaming, stable], dest: failed, when: [trouble_outstanding, settled], unless: [stream_in_doubt]}
  - {source: [polling, streaming], dest: failed, when: [stuck_in_flight]}
  - {source: [streaming, stable], dest: failed, when: [ended_with_stream, window_elapsed], reason: stream-broke}
  - {source: [polling, streaming, stable], dest: failed, when: [cut_by_reload, settled], reason: cut-short}
  - {source: [sending, polling, streaming, stable], dest: failed, when: [stopped_at_limit, settled], reason: rate-limited}

  # A redesign. What the vendor file misses is looked for by the prompt's echo, before anything gives up on it.
  - {source: [queued, sending, polling, streaming, stable, reattach], dest: failed, when: [unmended], reason: layout-changed}
  - {source: [stable, reattach], when: [address_unknown], do: mend}
  - {source: [queued, sending, polling, streaming, stable, reattach], when: [mend_due], do: mend}

  # Sending. No row leads back to `queued` after the click, so there is no second one.
  - {source: [queued], dest: failed, when: [step_failed]}
  - {source: [queued], dest: failed, when: [page_unusable]}
  - {source: [queued], dest: failed, when: [chat_forgotten], reason: no-conversation}
  - {source: [queued], dest: reattach, when: [history_to_fetch]}
  - {source: [queued], when: [admitted, tab_gone], do: open}
  - {source: [queued], dest: sending, when: [admitted, draft_ready], do: click}
  - {source: [queued], when: [composer_ready], unless: [draft_ready], do: compose}
  - {source: [sending], dest: sent, when: [ready]}
  - {source: [sending], dest: reattach, when: [commit_overdue, findable]}
  - {source: [sending], dest: failed, when: [commit_overdue], reason: send-unconfirmed}
  - {source: [sent], dest: polling}

  # Reattaching is left only through the readiness check, or by giving up.
  - {source: [reattach], dest: sent, when: [ready], unless: [committed]}
  - {source: [reattach], dest: polling, when: [ready]}
  - {source: [reattach], dest: failed, when: [try_failed, throttled], reason: rate-limited}
  - {source: [reattach], dest: failed, when: [try_failed, reopenable, tries_spent]}
  - {source: [reattach], when: [try_failed, reopenable], do: reopen}
  - {source: [reattach], dest: failed, when: [try_failed, search_over]}
  - {source: [reattach], when: [try_failed], do: search}

  # Research. The click on a plan is stored first, like Send, and so is made at most once.
  - {source: [polling], when: [plan_waiting, settled], unless: [plan_started], do: start}
  - {source: [polling], dest: failed, when: [plan_stuck, settled], unless: [stream_in_doubt], reason: plan-not-started}
  - {source: [stable], dest: failed, when: [report_missing, window_elapsed], unless: [stream_in_doubt]}

  # Reading the answer.
  - {source: [polling], dest: streaming, when: [has_answer]}
  - {source: [streaming, stable], dest: polling, when: [anchored], unless: [has_answer]}
  - {source: [streaming], dest: stable, when: [quiet], unless: [text_changed]}
  - {source: [stable], dest: streaming, unless: [quiet]}
  - {source: [stable], dest: streaming, when: [text_changed]}
  - {source: [polling, streaming], when: [ready, recheck_due], do: recheck}
  - {source: [stable], when: [window_elapsed], unless: [flaw_shown, trouble_outstanding, stream_in_doubt, cut_by_reload], do: capture}
  - {source: [polling, streaming, reattach], when: [turn_unmounted], do: scroll}

  # Commands, and failures that no page shows.
  - trigger: stop
    source: [queued, sending, sent, polling, streaming, stable, reattach, blocked, timeout-failed]
    dest: cancelled
    reason: stopped
  - {trigger: resume, source: [timeout-failed, failed], dest: reattach, when: [clicked]}
  - {trigger: fail, source: [queued, sending, sent, polling, streaming, stable, reattach, blocked], dest: failed}
