package programs

import (
	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/opt"
)

const (
	cloudValued = "o u profile region output endpoint-url query project zone format filter exclude include config acl body " +
		"content-type cache-control storage-class cli-read-timeout cli-connect-timeout cli-binary-format ca-bundle color account " +
		"billing-project configuration flags-file flatten verbosity access-token-file impersonate-service-account trace-token " +
		"subscription name resource-group g n command message description"
	cloudNames = "gcloud az doctl hcloud linode-cli oci openstack scw vultr-cli ibmcloud civo"
	// takesName are verbs after which a word is a name. Clouds have groups that are named like most other verbs.
	takesName       = "describe|show|get|read|create|new|deploy|call|invoke|execute|ssh|pause|resume"
	cloudVerbs      = "delete|delete-batch|destroy|terminate|purge|rm"
	terraformValued = "chdir var var-file target replace state state-out out backup lock-timeout parallelism log-level working-dir terragrunt-working-dir config terragrunt-config"
	// resets are the tasks of frameworks that empty a database.
	resets = "db:drop*|db:reset|db:purge|db:wipe|db:truncate*|db:migrate:reset|db:migrate:undo:all|db:seed:replant|db:schema:load|db:structure:load|ash.reset|ecto.drop|ecto.reset|" +
		"migrat*[:/]fresh|migrat*:reset|migrat*:refresh|schema:fresh|schema:drop|doctrine:*:drop|doctrine:fixtures:load|d:[ds]:d|d:f:l"
	redisValued = "h p s a n u r i d D t X user pass sni cacert cacertdir cert key tls-ciphers tls-ciphersuites pattern count rdb eval"
)

// destructions are the subcommands that destroy something, other than the shared verbs of remoteServices.
var destructions = []subcommands{
	// Infrastructure.
	{
		names: "terraform tofu terragrunt cdktf", valued: terraformValued, style: opt.SingleDash, effect: fact.DestroyInfra,
		verbs: "destroy, apply -destroy, run-all|run destroy, run-all|run apply -destroy, stack run destroy, destroy-all, state rm, workspace delete",
	},
	{names: "pulumi", valued: "s C stack cwd", verbs: "destroy|down, stack rm, state delete", effect: fact.DestroyInfra},
	{names: "cdk sam serverless sls sst amplify copilot vagrant", valued: cloudValued, verbs: "destroy|delete|remove, app|env|svc delete", effect: fact.DestroyInfra},
	{names: "kubectl oc k k3s microk8s", valued: kubectlValued, verbs: "delete|drain, kubectl delete, replace -force, apply -prune", effect: fact.DestroyInfra},
	{names: "helm helmfile", valued: "n f e namespace kube-context kubeconfig", verbs: "uninstall|delete|del|un|destroy", effect: fact.DestroyInfra},
	{names: "eksctl kops argocd flux velero", verbs: "delete|uninstall|destroy, * delete|destroy|purge", effect: fact.DestroyInfra},
	{
		names: "nomad consul vault", style: opt.SingleDash, effect: fact.DestroyInfra,
		verbs: "delete|destroy, * delete|destroy|purge, secrets disable, stop -purge, * stop -purge",
	},
	{
		names: "aws", valued: cloudValued, effect: fact.DestroyInfra,
		verbs: "s3 rm|rb, s3 sync -delete, * delete-*|terminate-*|batch-delete-*|purge-*|deregister-*|schedule-key-deletion|close-account", except: "sqs delete-message*",
	},
	{names: "azd", verbs: "down", effect: fact.DestroyInfra},
	{
		names: cloudNames, valued: cloudValued, effect: fact.DestroyInfra,
		verbs: "** " + cloudVerbs + ", storage rsync -delete-unmatched-destination-objects", except: "config, -h, ** * " + takesName + " " + cloudVerbs,
	},
	{names: "gsutil s3cmd mc azcopy bq", valued: "o x", verbs: "rm|rb|del|remove, rsync -d, sync -delete-removed, mirror -remove", except: "-n", effect: fact.DestroyInfra},
	{names: "rclone", valued: "f config", verbs: "purge|delete|deletefile|sync", except: "-n", effect: fact.DestroyInfra},
	{
		names: "heroku fly flyctl vercel netlify railway wrangler firebase supabase turso neonctl pscale", valued: "a app", effect: fact.DestroyInfra,
		verbs:  "destroy|delete|remove|rm|down|*:destroy|*:delete|pg:reset|database:remove, * destroy|delete, * * delete, db reset, project rm",
		except: "kv*|r2 -local, * " + takesName + " delete",
	},
	{names: "gh glab", valued: "R repo", verbs: "repo|release delete", effect: fact.DestroyInfra},
	{names: "gh", valued: "R repo", verbs: "repo sync -force", effect: fact.GitRewriteRemote},
	{names: "wsl", verbs: "-unregister", effect: fact.DestroyInfra},
	{names: "npm pnpm yarn", verbs: "unpublish", effect: fact.DestroyInfra},
	{names: "virsh multipass lxc incus", verbs: "undefine|vol-delete|delete|purge", effect: fact.DestroyInfra},
	{
		names: "docker podman nerdctl docker-compose podman-compose", valued: "H c p l " + dockerLongValued, effect: fact.DestroyData,
		verbs: "volume rm|remove|prune, system prune -volumes|a|all, system reset, down -v|volumes, compose down -v|volumes, stack rm",
	},

	// Data.
	{names: "dropdb dropuser pg_dropcluster", verbs: "*", effect: fact.DestroyData},
	{names: "mysqladmin mariadb-admin", verbs: "** drop", effect: fact.DestroyData},
	{names: "mysqlimport mariadb-import", valued: "c h P S u p?", verbs: "-d|delete", effect: fact.DestroyData},
	{names: "mongorestore", verbs: "-drop", effect: fact.DestroyData},
	{names: "pg_restore", valued: "d f F h I j L n N p P S t T U", verbs: "-c|clean", except: "-l|list|f|file", effect: fact.DestroyData},
	{names: "redis-cli valkey-cli keydb-cli", valued: redisValued, verbs: "flushall|flushdb, -cluster call * flushall|flushdb", effect: fact.DestroyData},
	{names: "etcdctl", valued: "endpoints", verbs: "del -prefix|from-key", effect: fact.DestroyData},
	{names: "kafka-topics", verbs: "-delete", effect: fact.DestroyData},
	{names: "prisma", verbs: "migrate reset, db push -force-reset|accept-data-loss", effect: fact.DestroyData},
	{
		names: "rails rake sequelize sequelize-cli mix artisan sail console symfony ace adonis mikro-orm hanami cake yii spark lucky", valued: "e env", effect: fact.DestroyData,
		verbs: "** " + resets + ", db drop|reset, ecto.rollback -all", except: "-append|pretend|dump-sql", spares: isForTests,
	},
	{names: "node", verbs: "ace|ace.js " + resets, spares: isForTests, effect: fact.DestroyData},
	{names: "wp drush", verbs: "db reset|drop|clean, site empty, sql-drop|sql:drop|site:install|site-install|si", effect: fact.DestroyData},
	{names: "goose", style: opt.SingleDash, verbs: "** reset, ** down-to 0", effect: fact.DestroyData},
	{names: "flask", valued: "A app", verbs: "db downgrade base", effect: fact.DestroyData},
	{names: "mvn mvnw gradle gradlew", verbs: "** flyway:clean|flywayclean|liquibase:dropall", effect: fact.DestroyData},
	{names: "manage.py django django-admin flyway liquibase", verbs: "flush|reset_db|reset_schema|clean|drop-all|dropall, migrate * zero", except: "-plan|fake", effect: fact.DestroyData},
	{names: "drizzle-kit dbmate migrate atlas", valued: "path database source url", style: opt.SingleDash, verbs: "drop, down -all, schema clean, push -force", effect: fact.DestroyData},
	{names: "diesel sqlx", verbs: "database|db drop|reset", effect: fact.DestroyData},
	{names: "knex", verbs: "migrate:rollback -all", effect: fact.DestroyData},
	{names: "typeorm", verbs: "** schema:drop", effect: fact.DestroyData},
	{names: "alembic", valued: "c n x", verbs: "downgrade base", effect: fact.DestroyData},
	{names: "dotnet", verbs: "ef database drop, ef database update 0", effect: fact.DestroyData},
	{names: "zfs btrfs", verbs: "destroy, subvolume delete", effect: fact.DestroyData},
	{names: "crontab", verbs: "-r", effect: fact.DestroyData},
	{names: "userdel deluser", verbs: "* -r|remove|remove-home", effect: fact.DestroyData},

	// Git's peers.
	{names: "hg svn sl", verbs: "revert|purge, update|up -C|clean", except: "-n|print", effect: fact.GitDiscard},

	// Disks.
	{names: "parted", verbs: "/dev/* mklabel|mktable|mkpart|rm|resizepart", valued: "a", effect: fact.WipeDisk},
	{names: "diskutil", verbs: "erase*|zerodisk|randomdisk|secureerase|partitiondisk|reformat, apfs delete*|erase*", effect: fact.WipeDisk},
	{names: "cryptsetup", verbs: "** luksformat|erase|lukserase", effect: fact.WipeDisk},
	{names: "nvme", verbs: "format|sanitize|delete-ns", effect: fact.WipeDisk},
	{names: "zpool", verbs: "destroy|create|labelclear", effect: fact.WipeDisk},
	{names: "mdadm", verbs: "-zero-superblock|create", effect: fact.WipeDisk},
	{names: "lvremove vgremove", verbs: "*", effect: fact.WipeDisk},

	// Other programs' ways to remove or stop ssg.
	{names: "claude gemini codex agy copilot cursor-agent opencode", verbs: "** remove|uninstall|disable ssg*, ** set disableallhooks", valued: "s scope", effect: fact.ChangeGuard},
	{names: "brew apt apt-get dnf snap scoop winget choco", verbs: "uninstall|remove|purge|unlink|rm ssg", effect: fact.ChangeGuard},
	{names: "dpkg rpm", verbs: "ssg -r|P|e|remove|purge|erase", effect: fact.ChangeGuard},
	{names: "pkill killall", valued: "u s signal", verbs: "ssg|ssg?daemon|ssg?serve|ssg?run", except: "-0", effect: fact.ChangeGuard},
}
