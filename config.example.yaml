# yaml-language-server: $schema=config.schema.json
#
# Every key that upgradebot reads. Only slack.channel and clusters are required.
# A value outside a list is the default, unless its comment says "example".
# Paths are relative to this file. Durations are like 90s, 5m, 1h30m or 7d.
# `upgradebot doctor --config FILE` checks a config against Slack and the clusters.

slack:
  channel: C0123456789              # example; gets whatever no route claims
  command: /upgrade                 # as the Slack app's manifest names it
  botTokenEnv: SLACK_BOT_TOKEN      # the variable that holds xoxb-…
  appTokenEnv: SLACK_APP_TOKEN      # the variable that holds xapp-…
  # botTokenFile: slack/bot-token   # files, in place of the variables
  # appTokenFile: slack/app-token
  apiURL: https://slack.com/api/    # change only for GovSlack or a stand-in
  # proxy: http://proxy.example.com:3128    # otherwise HTTPS_PROXY and NO_PROXY
  # caFile: corporate-ca.pem        # trusted beside the system's certificates
  hideLogs: false                   # true keeps the text of pod logs out of Slack

# Each entry names one cluster or finds many.
clusters:
  # One context of one kubeconfig, with a second identity for fixes.
  - name: prod-east
    kubeconfig: prod-east.kubeconfig
    context: reader                 # otherwise the current context
    fix:
      kubeconfig: prod-east-fixes.kubeconfig
      context: fixer
    id: 0b7c2f6e-5a1d-4c3b-9e8f-7d6a5b4c3d2e  # spec.clusterID; any other cluster gets no write
    labels: {env: prod, region: us}

  # No kubeconfig. The token files may rotate.
  - name: prod-metal
    server: https://api.prod-metal.example.com:6443
    tokenFile: prod-metal/token
    caFile: prod-metal/ca.crt
    proxy: http://proxy.example.com:3128
    fix:
      tokenFile: prod-metal/fix-token
    labels: {env: prod, region: eu}
    patience: {reboot: 45m}         # takes the keys of the top-level patience

  # Every context that matches, each named after its context.
  - kubeconfig: dev.kubeconfig
    context: "dev-*"
    labels: {env: dev}

  # Every file in a folder (or a glob such as "edge/*/kubeconfig"), each named after its file.
  - kubeconfig: edge/
    labels: {env: edge}

  # The cluster that the bot runs in.
  - name: hub
    inCluster: true

  # The clusters in a hub's Secrets: Hive or ACM kubeconfigs, or Argo CD clusters.
  - inCluster: true
    secrets:
      selector: upgradebot.io/credential=read
      fixSelector: upgradebot.io/credential=fix
      namespaces: [fleet]           # otherwise all

# Who may approve fixes: user ids (U…) and user group ids (S…). Nobody, by default.
approvers: [U0123456789, S0123456789]   # example

fixes:
  readOnly: false                   # true offers no buttons and writes nothing
  offerExpiry: 4h                   # how long a button stays valid
  lapseAfter: 2m                    # how long an approval may wait to be applied; 2m at most
  maxPerHour: 6                     # on one cluster
  allowGitOps: false                # true offers a button even where Git would put the value back
  allowDangerous: []                # ids from `upgradebot playbooks`; each is off until named
  routine: {approvals: 1, confirm: false}
  disruptive: {approvals: 1, confirm: true}
  dangerous: {approvals: 2, confirm: true}

  # Wherever a key is called clusters below, it takes names, globs and labels.
  # Any entry of the list may match; within an entry, a comma means "and".
  # For each setting, the first matching rule that gives it wins.
  rules:
    - clusters: ["env=prod,region=eu"]
      approvers: [S0987654321]
    - clusters: [env=prod]
      risks: [disruptive]
      approvals: 2
      confirm: true
    - clusters: [hub]
      fixes: [resume-pool]
      disabled: true

  # A fix that any window covers is applied only while one of them is open.
  windows:
    - clusters: [env=prod]
      risks: [disruptive, dangerous]
      days: [Mon-Thu, Sat]
      from: "22:00"
      until: "05:00"                # the next morning
      timeZone: America/New_York

  freezes:
    - clusters: [env=prod]
      risks: [disruptive, dangerous]
      from: 2027-11-24 18:00
      until: 2027-11-29             # to the end of that day
      timeZone: America/New_York
      reason: peak trading

poll: "@every 1m"                   # a cluster at rest; any robfig/cron line
polling:
  upgrading: 20s                    # a cluster that is updating
  deep: 1h                          # the checks that no symptom prompts
  timeout: 30s                      # one poll of one cluster
  reload: 30s                       # this file, the kubeconfigs and a hub's Secrets

# How long each wait is still an upgrade at work.
patience:
  reboot: 30m                       # from the end of a drain until the node is Ready
  nodeDown: 5m                      # NotReady when nothing is rebooting it
  retry: 5m                         # a daemon's or a render's error, a pending CSR, a fresh cordon
  drain: 20m                        # a drain that something holds up
  storage: 1h                       # a drain that waits for Ceph or a migrating VM
  operator: 15m                     # a degraded operator, or a pod that has not started
  rollout: 1h                       # no fault, and no progress
  apiOutage: 30m                    # no answer during an update
  afterUpdate: 2h                   # how long after an update its harm is still looked for

grace: 5m                           # how long a finding must last before it is posted
incidents:
  minSeverity: warning              # blocker, warning or note
  remindAfter: 30m                  # an unacknowledged blocker; 0 for no reminders
  remindEvery: 2h
  maxReminders: 3
  flapWindow: 1h                    # a finding that returns this soon keeps its thread
  groupAt: 5                        # the same cause on this many clusters is one message
onCall: [S0123456789]               # example; mentioned in reminders

# The first route that matches wins; the rest go to slack.channel.
routes:
  - clusters: [env=prod]
    severities: [blocker]
    channel: C0PRODPAGES
    onCall: [S0987654321]
  - clusters: ["dev-*"]
    channel: C0DEVELOPER

# Other systems that are told of incidents. Every receiver that matches gets the event.
# webhooks:
#   - url: https://hooks.example.com/upgradebot
#     secret: whsec_c2lnbmluZyBrZXk=  # signs each event; any other text will do too
#   - name: tickets                 # in the log and the metrics; otherwise a short hash
#     urlFile: tickets/url          # files, in place of url and secret
#     secretFile: tickets/secret
#     clusters: [env=prod]
#     severities: [blocker]         # otherwise all
# pagerDuty:
#   - name: platform
#     routingKeyFile: pagerduty/key # or routingKey: KEY, of an Events API v2 integration
#     url: https://events.pagerduty.com/v2/enqueue
#     clusters: [env=prod]
#     severities: [blocker]         # the default

# With no rules, every channel sees every cluster. With any, a channel sees only
# what they give it, and slack.channel sees all until a rule names it.
visibility:
  - channels: ["*"]                 # every channel, direct messages and the App Home tab
    clusters: [env=dev]
  - channels: [C0PRODPAGES]
    clusters: [env=prod]

timeZone: UTC                       # of every schedule, window and freeze that names none
digests:
  - name: morning
    channel: C0PRODPAGES            # otherwise slack.channel
    schedule: "0 9 * * Mon-Fri"
    timeZone: Europe/Berlin
    clusters: [env=prod]
    target: 4.19.12                 # also say which clusters are ready for this release

owners:                             # told when their workload will hold up an update
  key: example.com/team             # a label or annotation of the Namespace
  teams:
    - name: payments                # its value
      channel: C0PAYMENTS           # otherwise the cluster's own channel
      mention: [S0PAYMENTS]

# playbooks: site-playbooks/        # the site's own YAML playbooks

store: upgradebot.db                # or postgres://upgradebot@db.example.com/upgradebot
# storeURLFile: postgres/url        # in place of store, for a URL that holds a password
retention: 90d                      # finished incidents and upgrades
auditRetention: 0                   # audit records; 0 is for ever

# listen: ":8080"                   # /metrics, /healthz and /readyz; no port by default
# deadManURL: https://watchdog.example.com/ping/upgradebot  # pinged while polls and delivery work
# deadManURLFile: dead-man-url      # in place of deadManURL
