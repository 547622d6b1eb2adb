package programs

import (
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// registryLogins are the settings of npm and its kin that hold a login, also those of one registry.
const registryLogins = "_auth|*authtoken|*authident|//*/*_auth*|//*/*/*_auth*|//*/*_password"

// stores are the subcommands that print a secret which the program keeps or fetches.
var stores = []subcommands{
	// Tokens of the tool's own login.
	{names: "gh glab", effect: fact.PrintSecret, valued: "h hostname R repo", verbs: "auth token, auth status -t|show-token, config get *token, auth git-credential get"},
	{
		names: "gcloud", effect: fact.PrintSecret, valued: cloudValued,
		verbs: "auth print-*-token, * auth print-*-token, auth application-default print-*-token, secrets versions access, * secrets versions access, config config-helper, services api-keys get-key-string",
	},
	{
		names: "az", effect: fact.PrintSecret, valued: cloudValued,
		verbs: "account get-access-token, keyvault secret show, * keys list, * * keys list, * credential show, * * show-connection-string, " +
			"ad sp create-for-rbac, ad * credential reset, acr login -expose-token, webapp|functionapp config appsettings list",
	},
	{
		names: "aws", effect: fact.PrintSecret, valued: cloudValued,
		verbs: "configure export-credentials, configure get *secret*|*token, secretsmanager get-secret-value|batch-get-secret-value, ssm get-parameter* -with-decryption, " +
			"ecr|ecr-public get-login*, * get-authorization-token, sts get-*-token|assume-role*, eks get-token, iam create-access-key, rds generate-db-auth-token, kms decrypt",
	},
	{names: "kubectl oc k", effect: fact.PrintSecret, valued: kubectlValued, verbs: "config view -raw|flatten, create token, whoami -t|show-token, view-secret *"},
	{names: "kubectl oc k", effect: fact.PrintSecret, valued: kubectlValued, verbs: "get secret|secrets|secret/*|secrets/* -o|output|template", spares: showsNoData},
	{names: "git", effect: fact.PrintSecret, valued: gitOwnValued, verbs: "credential fill, credential-* get"},
	{names: "docker-credential git-credential", effect: fact.PrintSecret, verbs: "get"},
	{names: "heroku", effect: fact.PrintSecret, valued: "a app", verbs: "auth:token, config, pg:credentials:url, redis:credentials, authorizations:create"},
	{names: "fly flyctl turso wrangler", effect: fact.PrintSecret, verbs: "auth token, tokens create, db tokens create"},
	{names: "railway", effect: fact.PrintSecret, valued: "s e service environment", verbs: "variables", except: "-set, variables set|delete"},
	{names: "netlify", effect: fact.PrintSecret, verbs: "env:list -plain|json"},
	{names: "heroku netlify", effect: fact.PrintSecret, valued: "a app", verbs: "config:get|env:get *", spares: namesNoSecret},
	{names: "npm pnpm yarn", effect: fact.PrintSecret, verbs: "token create, config|c get " + registryLogins + ", get " + registryLogins},
	{names: "git", effect: fact.PrintSecret, valued: gitOwnValued + " f file", verbs: "config *token|*password|*.extraheader, config get *token|*password|*.extraheader", except: "config *.* *, -unset|unset-all"},
	{names: "rclone", effect: fact.PrintSecret, valued: "config", verbs: "config show|dump"},
	{names: "doctl hf firebase", effect: fact.PrintSecret, verbs: "auth token, login:ci, functions:secrets:access"},

	// Password stores.
	{names: "vault bao", effect: fact.PrintSecret, style: opt.SingleDash, valued: "field format mount", verbs: "kv get, read, print token, token create|lookup, unwrap", except: "read sys/*"},
	{names: "op", effect: fact.PrintSecret, valued: "account vault fields format", verbs: "read, item get -reveal|otp|fields|format, document get, inject, signin -raw", except: "-o|out-file"},
	{names: "pass gopass", effect: fact.PrintSecret, verbs: "*", except: "ls|list|find|search|init|insert|add|edit|rm|mv|cp|git|sync|version|generate, -c|clip"},
	{names: "bw", effect: fact.PrintSecret, valued: "session", verbs: "get password|item|totp|notes, list items, unlock, export -raw"},
	{names: "bws", effect: fact.PrintSecret, verbs: "secret get|list"},
	{names: "lpass rbw keepassxc-cli keyring secret-tool", effect: fact.PrintSecret, verbs: "show|get|lookup|export", except: "-c|clip"},
	{names: "security", effect: fact.PrintSecret, verbs: "dump-keychain, find-*-password -w|g"},
	{names: "gpg", effect: fact.PrintSecret, verbs: "-export-secret-keys|export-secret-key|export-secret-subkeys", except: "-o|output"},
	{names: "sops", effect: fact.PrintSecret, verbs: "decrypt, -d|decrypt", except: "-i|in-place|output"},
	{names: "ansible-vault", effect: fact.PrintSecret, verbs: "view"},
	{names: "doppler infisical", effect: fact.PrintSecret, valued: "p c project config env", verbs: "secrets, export, configure get token", except: "secrets set|delete|upload|folders, -only-names"},
	{names: "chamber", effect: fact.PrintSecret, verbs: "read|export|env", except: "-o|output-file"},
	{names: "rails", effect: fact.PrintSecret, verbs: "credentials:show"},

	// Infrastructure's state.
	{names: "terraform tofu terragrunt", effect: fact.PrintSecret, style: opt.SingleDash, verbs: "state pull, output -json, show", except: "show *, output *"},
	{names: "terraform tofu terragrunt", effect: fact.PrintSecret, style: opt.SingleDash, verbs: "show *.tfstate|*/*.tfstate"},
	{names: "terraform tofu terragrunt", effect: fact.PrintSecret, style: opt.SingleDash, verbs: "output * -raw|json", spares: namesNoSecret},
	{names: "pulumi", effect: fact.PrintSecret, verbs: "-show-secrets"},
}

// namesNoSecret is for a subcommand whose last operand names the value that it prints.
func namesNoSecret(_ *state.State, c *state.Command) bool {
	given := opt.Parse(c.Args(), "a app state", opt.SingleDash)
	name := strings.ToUpper(strings.ReplaceAll(given.Operand(max(0, len(given.Operands)-1)), "-", "_"))
	return !val.IsTellingName(name) && !val.ContainsAny(name, "KUBECONFIG KUBE_CONFIG PRIVATE_KEY") && val.IsKnown(name)
}

// showsNoData is for kubectl get, whose format decides.
func showsNoData(_ *state.State, c *state.Command) bool {
	format, template, _ := strings.Cut(opt.Parse(c.Args(), kubectlValued, opt.Anywhere).Value("o output"), "=")
	return val.Among(format, "name wide") || template != "" && !strings.Contains(strings.ReplaceAll(template, "metadata", ""), "data")
}
