package protect

// A name in these lists matches wherever it stands in a path, since a home folder may be mounted anywhere.
// It covers all that lies below it, unless it ends in $. One that starts with / matches from the top.

// credentials are neither read nor changed.
const credentials = `
.ssh .gnupg .password-store .local/share/keyrings Library/Keychains
id_rsa$ id_dsa$ id_ecdsa$ id_ed25519$ id_ecdsa_sk$ id_ed25519_sk$ *.ppk$ *.p12$ *.pfx$ *.jks$ *.keystore$ *.kdbx$
.env$ .env.*$ *.env$ .envrc$ .dev.vars$
.netrc$ _netrc$ .git-credentials$ .config/git/credentials .config/gh/hosts.yml .config/glab-cli .config/hub
.npmrc$ .pypirc$ .gem/credentials .cargo/credentials .cargo/credentials.toml .m2/settings.xml .gradle/gradle.properties
.composer/auth.json .config/composer/auth.json .config/pypoetry/auth.toml
.pgpass$ .my.cnf$ .mylogin.cnf$ .vault-token$ .s3cfg$ .boto$ .databrickscfg$
.aws/credentials .aws/sso .aws/cli .azure/*token* .config/gcloud .config/doctl .oci .fly/config.yml .config/rclone .config/sops
.terraformrc$ .terraform.d/credentials.tfrc.json .kube/config .docker/config.json .config/containers/auth.json
.cache/huggingface/token .cache/huggingface/stored_tokens .huggingface/token .kaggle/kaggle.json
.claude/.credentials.json .claude.json$ .codex/auth.json .gemini/oauth_creds.json .local/share/opencode/auth.json
.config/github-copilot claude_desktop_config.json$
.mozilla/firefox .config/google-chrome .config/chromium
.bash_history$ .zsh_history$ .psql_history$ .mysql_history$
/etc/shadow /etc/shadow- /etc/gshadow /etc/ssl/private /run/secrets /proc/*/environ /proc/*/task/*/environ
`

// stores are this project's own, at their default places. They are not read, changed or made.
const stores = `
.local/share/mcps .local/state/mcps .config/mcps .cache/dante-browser-profile
/data/memory.bleve /data/mailbox.json* /data/todos.json* /data/gateway /data/codemogger
`

// harmless are the exceptions among the credentials.
const harmless = `
.ssh$ .ssh/*.pub$ .ssh/known_hosts*$ .ssh/config$ .ssh/authorized_keys*$
.env*.example$ .env*.sample$ .env*.template$ .env*.dist$ .env*.defaults$ .env.example.*$ example.env$ sample.env$ template.env$
`

// runLater make code run after the call has ended. They are read, but not written.
const runLater = `
.git$ .git/hooks .git/config .git/config.worktree .git/commondir .git/modules .git/worktrees .gitconfig$ .config/git/config
.ssh authorized_keys$ authorized_keys2$
.profile$ .bashrc$ .bashrc.d .bash_profile$ .bash_login$ .bash_logout$ .bash_aliases$ .zshrc$ .zshenv$ .zprofile$ .zlogin$ .zlogout$
.cshrc$ .tcshrc$ .kshrc$ .config/fish .envrc$ .xprofile$ .xinitrc$ .pam_environment$ Microsoft.PowerShell_profile.ps1$
.config/autostart .config/systemd .config/environment.d Library/LaunchAgents Library/LaunchDaemons .aws/config .kube/config
.mcp.json$ .cursor/mcp.json .vscode/mcp.json Code/User/mcp.json mcp_config.json$ cline_mcp_settings.json$ claude_desktop_config.json$
.claude.json$ .claude/settings.json .claude/settings.local.json .claude/hooks .codex/config.toml .gemini/settings.json
opencode.json$ opencode.jsonc$ .opencode/plugin* .config/opencode .cache/mcps
/etc/profile /etc/profile.d /etc/bash.bashrc /etc/cron* /var/spool/cron /etc/systemd /etc/sudoers* /etc/ld.so.preload /etc/gitconfig
`
