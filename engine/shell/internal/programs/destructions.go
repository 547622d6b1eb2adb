package programs

import (
	"slices"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

const cloudValued = "o u profile region output endpoint-url query project zone format filter exclude include config acl body " +
	"content-type cache-control storage-class cli-read-timeout cli-connect-timeout ca-bundle color account configuration verbosity subscription name resource-group g n command"

// destruction is a row of subcommands that have one effect.
type destruction struct {
	names  string
	valued string // Options that take a value and may stand before the subcommand.
	style  opt.Style
	// verbs lists subcommands with commas between them. Each word is a set of globs with bars between them, and a
	// leading "..." lets the words stand anywhere. A word with dashes is an option that must be given too.
	verbs  string
	except string // Subcommands, in the same form, that are harmless after all.
	effect fact.Effect
}

// previewOptions make any of these subcommands only show what it would do.
const previewOptions = "help dry-run dryrun preview preview-only what-if generate-cli-skeleton"

var destructions = []destruction{
	// Infrastructure.
	{
		names: "terraform tofu terragrunt cdktf", style: opt.SingleDash, effect: fact.DestroyInfra,
		verbs: "destroy, apply -destroy, run-all|run destroy, run-all|run apply -destroy, destroy-all, state rm, workspace delete",
	},
	{names: "pulumi", valued: "s C stack cwd", verbs: "destroy|down, stack rm, state delete", effect: fact.DestroyInfra},
	{names: "cdk sam serverless sls sst amplify copilot vagrant", valued: cloudValued, verbs: "destroy|delete|remove, app|env|svc delete", effect: fact.DestroyInfra},
	{names: "kubectl oc k k3s microk8s", valued: kubectlValued, verbs: "delete|drain, kubectl delete, replace -force, apply -prune", effect: fact.DestroyInfra},
	{names: "helm helmfile", valued: "n f e namespace kube-context kubeconfig", verbs: "uninstall|delete|del|un|destroy", effect: fact.DestroyInfra},
	{names: "eksctl kops kind minikube k3d argocd flux velero nomad consul vault", verbs: "delete|uninstall|destroy, * delete|destroy|purge, secrets disable, * stop -purge", effect: fact.DestroyInfra},
	{
		names: "aws", valued: cloudValued, effect: fact.DestroyInfra,
		verbs: "s3 rm|rb, s3 sync -delete, * delete-*|terminate-*|batch-delete-*|purge-*|deregister-*|schedule-key-deletion|close-account", except: "sqs delete-message*",
	},
	{names: "azd", verbs: "down", effect: fact.DestroyInfra},
	{
		names: "gcloud az doctl hcloud linode-cli oci openstack scw vultr-cli ibmcloud civo", valued: cloudValued, effect: fact.DestroyInfra,
		verbs: "... delete|delete-batch|destroy|terminate|purge|rm, storage rsync -delete-unmatched-destination-objects", except: "config, -h",
	},
	{names: "gsutil s3cmd mc azcopy bq", valued: cloudValued, verbs: "rm|rb|del|remove, rsync -d, sync -delete-removed, mirror -remove", effect: fact.DestroyInfra},
	{names: "rclone", valued: cloudValued, verbs: "purge|delete|deletefile|sync", effect: fact.DestroyInfra},
	{
		names: "heroku fly flyctl vercel netlify railway wrangler firebase supabase turso neonctl pscale", valued: "a app", effect: fact.DestroyInfra,
		verbs: "destroy|delete|remove|rm|down|*:destroy|*:delete|pg:reset|database:remove, * destroy|delete, * * delete, db reset, project rm",
	},
	{names: "gh glab", valued: "R repo", verbs: "repo|release delete", effect: fact.DestroyInfra},
	{names: "gh", valued: "R repo", verbs: "repo sync -force", effect: fact.GitRewriteRemote},
	{names: "wsl", verbs: "-unregister", effect: fact.DestroyInfra},
	{names: "npm pnpm yarn", verbs: "unpublish", effect: fact.DestroyInfra},
	{names: "virsh multipass lxc incus", verbs: "undefine|vol-delete|delete|purge", effect: fact.DestroyInfra},
	{
		names: "docker podman nerdctl docker-compose podman-compose", valued: dockerValued, effect: fact.DestroyData,
		verbs: "volume rm|remove|prune, system prune -volumes|a|all, system reset, down -v|volumes, compose down -v|volumes, stack rm",
	},

	// Data.
	{names: "dropdb dropuser pg_dropcluster", verbs: "*", effect: fact.DestroyData},
	{names: "mysqladmin mariadb-admin", verbs: "... drop", effect: fact.DestroyData},
	{names: "mongorestore pg_restore", verbs: "-drop|clean", except: "-l|list", effect: fact.DestroyData},
	{names: "redis-cli valkey-cli keydb-cli", valued: "h p a n u user pass", verbs: "flushall|flushdb", effect: fact.DestroyData},
	{names: "etcdctl", valued: "endpoints", verbs: "del -prefix|from-key", effect: fact.DestroyData},
	{names: "kafka-topics kafka-topics.sh", verbs: "-delete", effect: fact.DestroyData},
	{names: "prisma", verbs: "migrate reset, db push -force-reset|accept-data-loss", effect: fact.DestroyData},
	{names: "rails rake sequelize sequelize-cli mix artisan", verbs: "... db:drop*|db:reset|db:purge|db:wipe|ecto.drop|ecto.reset|migrate:fresh", effect: fact.DestroyData},
	{names: "php", verbs: "artisan db:wipe|migrate:fresh|migrate:reset|migrate:refresh, * doctrine:*:drop", effect: fact.DestroyData},
	{names: "manage.py django django-admin flyway liquibase", verbs: "flush|reset_db|clean|drop-all", effect: fact.DestroyData},
	{names: "drizzle-kit dbmate migrate atlas", valued: "path database source url", style: opt.SingleDash, verbs: "drop, down -all, schema clean", effect: fact.DestroyData},
	{names: "diesel sqlx", verbs: "database drop|reset", effect: fact.DestroyData},
	{names: "knex", verbs: "migrate:rollback -all", effect: fact.DestroyData},
	{names: "typeorm", verbs: "... schema:drop", effect: fact.DestroyData},
	{names: "alembic", valued: "c n x", verbs: "downgrade base", effect: fact.DestroyData},
	{names: "dotnet", verbs: "ef database drop", effect: fact.DestroyData},
	{names: "zfs btrfs", verbs: "destroy, subvolume delete", effect: fact.DestroyData},
	{names: "crontab", verbs: "-r", effect: fact.DestroyData},
	{names: "userdel deluser", verbs: "* -r|remove|remove-home", effect: fact.DestroyData},

	// Git's peers.
	{names: "hg svn sl", verbs: "revert|purge, update|up -C|clean", except: "-n|print", effect: fact.GitDiscard},

	// Disks.
	{names: "parted", verbs: "/dev/* mklabel|mktable|mkpart|rm|resizepart", valued: "a", effect: fact.WipeDisk},
	{names: "diskutil", verbs: "erase*|zerodisk|randomdisk|secureerase|partitiondisk|reformat, apfs delete*|erase*", effect: fact.WipeDisk},
	{names: "cryptsetup", verbs: "... luksformat|erase|lukserase", effect: fact.WipeDisk},
	{names: "nvme", verbs: "format|sanitize|delete-ns", effect: fact.WipeDisk},
	{names: "zpool", verbs: "destroy|create|labelclear", effect: fact.WipeDisk},
	{names: "mdadm", verbs: "-zero-superblock|create", effect: fact.WipeDisk},
	{names: "lvremove vgremove", verbs: "*", effect: fact.WipeDisk},

	// Other programs' ways to remove or stop ssg.
	{names: "claude gemini codex agy copilot cursor-agent opencode", verbs: "... remove|uninstall|disable ssg*, ... set disableallhooks", valued: "s scope", effect: fact.ChangeGuard},
	{names: "brew apt apt-get dnf snap scoop winget choco", verbs: "uninstall|remove|purge|unlink|rm ssg", effect: fact.ChangeGuard},
	{names: "dpkg rpm", verbs: "ssg -r|P|e|remove|purge|erase", effect: fact.ChangeGuard},
	{names: "pkill killall", valued: "u s signal", verbs: "ssg|ssg?daemon|ssg?serve|ssg?run", except: "-0", effect: fact.ChangeGuard},
}

// reportDestruction reports a subcommand that the table lists.
func reportDestruction(a *state.State, c *state.Command) {
	reportStoredSecret(a, c)
	name := family(c.Name)
	for i := range destructions {
		row := &destructions[i]
		if !val.Among(name, row.names) {
			continue
		}
		given := opt.Parse(c.Args(), row.valued, row.style)
		if isOneOf(given, row.verbs) && !isOneOf(given, row.except) && !isPreview(c, given) {
			a.Report(c, row.effect)
			return
		}
	}
}

func isOneOf(given opt.Options, verbs string) bool {
	for verb := range strings.SplitSeq(verbs, ",") {
		if verb != "" && isSubcommand(given, strings.Fields(verb)) {
			return true
		}
	}
	return false
}

func isPreview(c *state.Command, given opt.Options) bool {
	last := c.Argv[len(c.Argv)-1]
	return last == "-h" || last == "help" && c.Name == "aws" || given.Operand(0) == "help" || slices.ContainsFunc(given.Flags, func(flag opt.Option) bool {
		return val.Among(flag.Name, previewOptions) && !val.Among(flag.Value, "none false")
	})
}

func isSubcommand(given opt.Options, words []string) bool {
	if option, ok := strings.CutPrefix(words[len(words)-1], "-"); ok {
		if !given.Has(strings.ReplaceAll(option, "|", " ")) {
			return false
		}
		words = words[:len(words)-1]
	}
	if len(words) == 0 || words[0] != "..." {
		return startsWith(given.Operands, words)
	}
	for at := range given.Operands {
		if startsWith(given.Operands[at:], words[1:]) {
			return true
		}
	}
	return false
}

func startsWith(operands, words []string) bool {
	return len(operands) >= len(words) && slices.EqualFunc(operands[:len(words)], words, func(operand, globs string) bool {
		return globs == "*" || slices.ContainsFunc(strings.Split(globs, "|"), func(glob string) bool { return val.Matches(glob, strings.ToLower(operand)) })
	})
}
