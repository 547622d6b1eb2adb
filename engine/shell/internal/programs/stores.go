package programs

import (
	"strings"

	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// store is a row of subcommands that print a secret which the program keeps or fetches. Its fields are a destruction's.
type store struct {
	names, valued, verbs, except string
	style                        opt.Style
	// named means that the last operand names the value. A harmless name then prints no secret.
	named bool
}

// registryLogins are the settings of npm and its kin that hold a login, also those of one registry.
const registryLogins = "_auth|*authtoken|*authident|//*/*_auth*|//*/*/*_auth*|//*/*_password"

var stores = []store{
	// Tokens of the tool's own login.
	{names: "gh glab", valued: "h hostname R repo", verbs: "auth token, auth status -t|show-token, config get *token, auth git-credential get"},
	{
		names: "gcloud", valued: cloudValued,
		verbs: "auth print-*-token, * auth print-*-token, auth application-default print-*-token, secrets versions access, * secrets versions access, config config-helper, services api-keys get-key-string",
	},
	{
		names: "az", valued: cloudValued,
		verbs: "account get-access-token, keyvault secret show, * keys list, * * keys list, * credential show, * * show-connection-string, " +
			"ad sp create-for-rbac, ad * credential reset, acr login -expose-token, webapp|functionapp config appsettings list",
	},
	{
		names: "aws", valued: cloudValued,
		verbs: "configure export-credentials, configure get *secret*|*token, secretsmanager get-secret-value|batch-get-secret-value, ssm get-parameter* -with-decryption, " +
			"ecr|ecr-public get-login*, * get-authorization-token, sts get-*-token|assume-role*, eks get-token, iam create-access-key, rds generate-db-auth-token, kms decrypt",
	},
	{names: "kubectl oc k", valued: kubectlValued, verbs: "config view -raw|flatten, create token, whoami -t|show-token, view-secret *"},
	{names: "git", valued: gitOwnValued, verbs: "credential fill, credential-* get"},
	{names: "docker-credential git-credential", verbs: "get"},
	{names: "heroku", valued: "a app", verbs: "auth:token, config, pg:credentials:url, redis:credentials, authorizations:create"},
	{names: "fly flyctl turso wrangler", verbs: "auth token, tokens create, db tokens create"},
	{names: "railway", valued: "s e service environment", verbs: "variables", except: "-set, variables set|delete"},
	{names: "netlify", verbs: "env:list -plain|json"},
	{names: "heroku netlify", valued: "a app", verbs: "config:get|env:get *", named: true},
	{names: "npm pnpm yarn", verbs: "token create, config|c get " + registryLogins + ", get " + registryLogins},
	{names: "git", valued: gitOwnValued + " f file", verbs: "config *token|*password|*.extraheader, config get *token|*password|*.extraheader", except: "config *.* *, -unset|unset-all"},
	{names: "rclone", valued: "config", verbs: "config show|dump"},
	{names: "doctl hf firebase", verbs: "auth token, login:ci, functions:secrets:access"},

	// Password stores.
	{names: "vault bao", style: opt.SingleDash, valued: "field format mount", verbs: "kv get, read, print token, token create|lookup, unwrap", except: "read sys/*"},
	{names: "op", valued: "account vault fields format", verbs: "read, item get -reveal|otp|fields|format, document get, inject, signin -raw", except: "-o|out-file"},
	{names: "pass gopass", verbs: "*", except: "ls|list|find|search|init|insert|add|edit|rm|mv|cp|git|sync|version|generate, -c|clip"},
	{names: "bw", valued: "session", verbs: "get password|item|totp|notes, list items, unlock, export -raw"},
	{names: "bws", verbs: "secret get|list"},
	{names: "lpass rbw keepassxc-cli keyring secret-tool", verbs: "show|get|lookup|export", except: "-c|clip"},
	{names: "security", verbs: "dump-keychain, find-*-password -w|g"},
	{names: "gpg", verbs: "-export-secret-keys|export-secret-key|export-secret-subkeys", except: "-o|output"},
	{names: "sops", verbs: "decrypt, -d|decrypt", except: "-i|in-place|output"},
	{names: "ansible-vault", verbs: "view"},
	{names: "doppler infisical", valued: "p c project config env", verbs: "secrets, export, configure get token", except: "secrets set|delete|upload|folders, -only-names"},
	{names: "chamber", verbs: "read|export|env", except: "-o|output-file"},
	{names: "rails", verbs: "credentials:show"},

	// Infrastructure's state.
	{names: "terraform tofu terragrunt", style: opt.SingleDash, verbs: "state pull, output -json, show -json", except: "show *, output *"},
	{names: "terraform tofu terragrunt", style: opt.SingleDash, verbs: "output * -raw|json", named: true},
	{names: "pulumi", verbs: "-show-secrets"},
}

// reportStoredSecret makes a secret the output of a subcommand that the table lists.
func reportStoredSecret(a *state.State, c *state.Command) {
	name := family(c.Name)
	if tool, _, isHelper := strings.Cut(name, "-credential-"); isHelper {
		name = tool + "-credential"
	}
	prints := val.Among(name, "kubectl oc k") && printsKubernetesSecret(opt.Parse(c.Args(), kubectlValued, opt.Anywhere))
	for i := range stores {
		if row := &stores[i]; val.Among(name, row.names) {
			given := opt.Parse(c.Args(), row.valued, row.style)
			prints = prints || isOneOf(given, row.verbs) && !isOneOf(given, row.except) && !isPreview(c, given) &&
				(!row.named || namesSecret(given.Operands[len(given.Operands)-1]))
		}
	}
	if prints {
		c.Out = a.NewSecret(c, state.Secret{Kind: state.InStore})
	}
}

func namesSecret(name string) bool {
	name = strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
	return val.IsTellingName(name) || containsAny(name, "KUBECONFIG KUBE_CONFIG PRIVATE_KEY") || !val.IsKnown(name)
}

func printsKubernetesSecret(given opt.Options) bool {
	kind, _, _ := strings.Cut(given.Operand(1), "/")
	format, template, _ := strings.Cut(given.Value("o output"), "=")
	return given.Operand(0) == "get" && val.Among(kind, "secret secrets") && given.Has("o output template") &&
		!val.Among(format, "name wide") && (template == "" || strings.Contains(strings.ReplaceAll(template, "metadata", ""), "data"))
}
