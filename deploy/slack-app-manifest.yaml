# Paste this at https://api.slack.com/apps: Create New App, From a manifest.
# Then install the app (its bot token is SLACK_BOT_TOKEN), and under Basic
# Information make an app-level token with connections:write (SLACK_APP_TOKEN).
# Each installation of upgradebot needs its own app; its replicas share one.
display_information:
  name: upgradebot
  description: Names the cause of a stuck OpenShift or OKD upgrade, and fixes it on an approver's click.
features:
  bot_user:
    display_name: upgradebot
    always_online: false
  app_home:
    home_tab_enabled: true
    # Support cases, and answers to a click in the Home tab, arrive here.
    messages_tab_enabled: true
    messages_tab_read_only_enabled: true
  slash_commands:
    # To rename the command, change it here and in the config's slack.command.
    - command: /upgrade
      description: The state of your clusters' upgrades
      usage_hint: status | why CLUSTER | check CLUSTERS [VERSION] | help
      should_escape: false
oauth_config:
  scopes:
    bot:
      - chat:write
      - commands
      - users:read # to refuse guests, bots and other workspaces as approvers
      # The bot runs without the rest; `upgradebot doctor` says what is lost.
      - usergroups:read # approvers named by user group
      - files:write # reports, long lists and the files of a support case
      - channels:history # to find its own post when Slack's reply was lost
      - groups:history # the same, in private channels
      - channels:read # for doctor, to check that the bot was invited
      - groups:read # the same, in private channels
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events:
      - app_home_opened
  org_deploy_enabled: false
  token_rotation_enabled: false
