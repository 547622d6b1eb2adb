package programs

import (
	"slices"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

const (
	// deleteVerbs are those of every row in remoteServices. Those with a dash or a colon count only in the first place,
	// since further on they may be the name of a branch or a path.
	deleteVerbs = "... delete|del|destroy|remove|rm|purge|prune|drop|erase|wipe|truncate|terminate|revoke|unset|deregister|unregister, " +
		"delete-*|delete_*|remove-*|remove_*|purge-*|purge_*|destroy-*|drop-*|*-delete|*_delete|*-destroy|*-remove|*-rm|*-purge, " +
		"*:delete|*:delete:*|*:destroy|*:remove|*:rm|*:purge|*:unset|*:revoke, " +
		"... undeploy|permanent-delete|force-delete|bulk-delete|batch-delete|delete-all, run|backup|restore|template|tag|build|plan|check|test|link|deploy delete"

	// housekeeping is the groups in which those verbs change only the program's own set-up, unless a row lists them.
	housekeeping = "config|configure|plugin|plugins|plugins:*|extension|extensions|components|alias|completion|autocomplete|cache|profile|context|" +
		"auth|local|emulators|telemetry|cli"
)

// remoteServices are the clients of services. Each deletes with deleteVerbs, and with the verbs of its row.
var remoteServices = []subcommands{
	// Clouds.
	{
		names: "aws", valued: cloudValued + " change-batch",
		verbs:  "* remove-*|admin-delete-*|force-delete-*|bulk-delete*|release-address|unsubscribe, route53 change-resource-record-sets -change-batch=DELETE",
		except: "sqs delete-message*, * remove-tags*, s3", // Consuming a queue deletes its messages.
	},
	{
		names: cloudNames + " aliyun yc exo upctl linode ovhcloud tccli hf huggingface-cli", valued: cloudValued + " m method",
		verbs: "rest -m|method=delete, rest -m|method=DELETE, storage blob sync -delete-destination, ... bulk-delete*|delete-dangerous|delete-selective|delete-tag|delete-manifest|records-delete|remove-record|*-rm", except: "-h, bicep, ... kubeconfig remove",
	},

	// Hosting.
	{names: "heroku", valued: "a app r remote", verbs: "pg:backups:restore|pg:copy, ... *:clear", except: "buildpacks:*|git:*|labs:*"},
	{names: "vercel vc", verbs: "alias rm|remove"},
	{names: "netlify ntl", verbs: "api delete*"},
	{names: "supabase", verbs: "migration down -linked, stop -no-backup", except: "-local"},
	{names: "wrangler", except: "-local"},
	{names: "firebase", verbs: "hosting:disable|ext:uninstall"},
	{names: "fly flyctl railway render koyeb northflank platform upsun scalingo clever dokku caprover kamal eb cf surge deployctl modal convex amplify eas", verbs: "teardown, ips release, import -replace|replace-all"},
	{names: "turso neon neonctl pscale xata upstash aiven avn atlas ccloud tiger appwrite nhost sanity contentful shopify sf sfdx databricks snow", verbs: "branches reset"},

	// Code hosts, CI and registries.
	{names: "gh glab tea", valued: "R repo", verbs: "release delete-asset, project item-delete|field-delete", except: "api|ext|stack"},
	{names: "circleci", verbs: "context|orb|namespace delete*|remove-secret|unlist"},
	{names: "travis buildkite-agent bk drone woodpecker-cli tkn argo jenkins-cli jenkins-jobs gitlab gitlab-runner sem codefresh spacectl", verbs: "clear-queue, env clear"},
	{names: "java", valued: "jar s auth", style: opt.SingleDash, spares: isNotJenkins},
	{names: "skopeo crane gcrane oras regctl jf jfrog cloudsmith"},

	// Clusters and their tools.
	{names: "argocd flux velero eksctl kops rosa rancher kn kapp skaffold devspace okteto clusterctl talosctl kubeadm istioctl linkerd cilium tanzu juju ceph rbd rados", verbs: "reset|uninstall|kill-controller"},
	{names: "nomad consul boundary waypoint", style: opt.SingleDash, verbs: "config delete, system gc, snapshot restore"},
	{names: "etcdctl", valued: "endpoints", verbs: "compact|compaction, role|user revoke-*"},
	{names: "pulumi esc", valued: "s C stack cwd", except: "package"},

	// Backups.
	{names: "restic rustic", valued: "r p o repo password-file", verbs: "forget, rewrite -forget", except: "-n"},
	{names: "borg borgmatic", valued: "r repo", verbs: "compact|recreate|rdelete", except: "-n"},
	{names: "kopia", verbs: "snapshot expire -delete"},
	{names: "duplicacy rdiff-backup tarsnap pgbackrest barman wal-g tmutil timeshift snapper", verbs: "expire|deletelocalsnapshots, -remove-older-than|nuke|delete|delete-all"},
	{names: "tarsnap", verbs: "-d"},

	// Object storage.
	{names: "rclone", valued: "f config", verbs: "cleanup|rmdirs|dedupe", except: "-n"},
	{names: "gsutil s3cmd s5cmd s4cmd mc mcli b2 azcopy ossutil obsutil", valued: "o x", verbs: "rb, sync -delete|delete-destination", except: "-n"},

	// CDNs, DNS and gateways.
	{names: "fastly akamai flarectl cloudflared bunny cli53 dnsimple ns1 pdnsutil", verbs: "rrdelete|rrpurge|clear-zone, import -replace"},
	{names: "deck kong kongctl apigeecli tyk kumactl", verbs: "reset, gateway|migrations reset"},
	{names: "deck", verbs: "sync, gateway sync"}, // It deletes all that its file lacks.

	// Messaging and email.
	{names: "kafka-consumer-groups kafka-configs kafka-acls kafka-streams-application-reset", verbs: "-delete|delete-offsets|delete-config|remove, -reset-offsets -execute"},
	{names: "kafka-delete-records", verbs: "-offset-json-file"},
	{names: "rpk kcl kaf kafkactl confluent pulsar-admin pulsarctl nats nsc", verbs: "* trim-prefix|clear-backlog|rmm|delete-*|offset-delete"},
	{names: "temporal tctl", except: "env"},
	{names: "rabbitmqctl rabbitmqadmin", verbs: "reset|force_reset|forget_cluster_node|clear_*"},
	{names: "celery rq", valued: "A app b broker", verbs: "empty", except: "worker|beat|multi"},
	{names: "twilio sendgrid mailgun postmark resend vonage slack mailchimp ably pusher"},

	// Monitoring and feature flags.
	{names: "datadog-ci dog dogshell newrelic sentry-cli pd grr gcx grafanactl mimirtool cortextool logcli promtool checkly influx honeycomb axiom"},
	{names: "splunk", style: opt.SingleDash, verbs: "clean"},
	{names: "ldcli flipt unleash flagsmith configcat growthbook"},

	// Payments, search and identity.
	{names: "stripe", verbs: "subscriptions cancel, * void_*|roll"},
	{names: "braintree square paddle chargebee auth0 okta kcadm clerk workos"},
	{names: "algolia meilisearch typesense curator_cli opensearch-cli pinecone pc solr", verbs: "indices|index|indexes clear"},

	// Models and data sets.
	{names: "wandb kaggle openai replicate mlflow", verbs: "gc, api *.delete", except: "artifact cache"},

	// Secret stores.
	{names: "vault bao", style: opt.SingleDash, verbs: "secrets|auth|audit disable, kv metadata delete, plugin deregister, operator raft remove-peer, operator raft snapshot restore"},
	{names: "op bw bws lpass doppler infisical akeyless chamber berglas conjur pass gopass", except: "account"},
}

// releases are the subcommands that change infrastructure unasked, publish, or delete remotely without the shared verbs.
var releases = []subcommands{
	{
		names: "terraform tofu terragrunt cdktf terramate", valued: terraformValued, style: opt.SingleDash, effect: fact.ApplyInfra,
		verbs: "apply|deploy -auto-approve, run-all|run apply -auto-approve|non-interactive|terragrunt-non-interactive, " +
			"apply -non-interactive, state push, force-unlock",
	},
	{names: "pulumi", valued: "s C stack cwd", verbs: "up|update -y|yes|f|skip-preview", effect: fact.ApplyInfra},
	{names: "cdk sam", valued: "require-approval", verbs: "deploy -require-approval=never, deploy -no-confirm-changeset", effect: fact.ApplyInfra},
	{names: "atlas", verbs: "schema apply -auto-approve", effect: fact.ApplyInfra},
	{names: "az", valued: "mode", verbs: "deployment * create -mode=Complete", except: "-c|confirm-with-what-if", effect: fact.ApplyInfra},

	{
		names: "npm pnpm yarn bun lerna changeset jsr deno vsce ovsx wasm-pack rush", valued: "w F C workspace filter prefix dir cwd", effect: fact.Publish,
		verbs: "publish, npm|recursive publish, workspace * publish, workspace * npm publish, workspaces foreach npm publish", except: "npm publish -n",
	},
	{names: "cargo", valued: "p Z C", verbs: "publish, +*|workspaces|ws publish, release -x|execute", except: "-n", effect: fact.Publish},
	{names: "poetry uv hatch flit pdm rye maturin twine anaconda conan luarocks cabal stack", verbs: "publish|upload", effect: fact.Publish},
	{names: "gem nuget choco helm", verbs: "push", effect: fact.Publish},
	{names: "dotnet dart flutter pod mix rebar3 ansible-galaxy swift", verbs: "nuget|trunk push, pub|hex|collection|package-registry publish, hex.publish", except: "-n", effect: fact.Publish},
	{names: "mvn mvnw", valued: "f s P pl D", style: opt.SingleDash, verbs: "** deploy|deploy:deploy*|release:perform", except: "-DdryRun", effect: fact.Publish},
	{names: "gradle gradlew sbt", valued: "x p exclude-task", verbs: "** publish|*:publish|publishplugins|publishsigned|publishto[sm]*central|publishtosonatype", except: "-m", effect: fact.Publish},
	{names: "rake", verbs: "release", except: "-n", effect: fact.Publish},
	{names: "semantic-release release-it", verbs: "-no-ci|ci", except: "-d", effect: fact.Publish},
	{names: "goreleaser", verbs: "release", except: "-snapshot|skip-publish, -skip=publish", valued: "skip", effect: fact.Publish},

	{names: "split", verbs: "splits|segments|environments|workspaces|traffic-types|api-keys delete|kill", effect: fact.DeleteRemote}, // Also a tool of coreutils.
	{names: "gitlab-rake gitlab-backup", verbs: "gitlab:backup:restore|restore|gitlab:setup|db:drop|db:reset", effect: fact.DestroyData},
	{names: "duplicity", verbs: "remove-*|cleanup -force", effect: fact.DeleteRemote},
	{names: "npm pnpm yarn", verbs: "deprecate, owner|dist-tag|team|org rm|remove, team destroy, token|access revoke", effect: fact.DeleteRemote},
	{names: "cargo gem nuget dotnet pod mix", verbs: "yank|delete|hex.retire, nuget|trunk delete, owner -r|remove", except: "-undo", effect: fact.DeleteRemote},
}

func isNotJenkins(_ *state.State, c *state.Command) bool {
	return !slices.ContainsFunc(c.Argv, func(arg string) bool { return strings.HasSuffix(arg, "jenkins-cli.jar") })
}

// nsupdate takes changes to a DNS zone on its input.
func nsupdate(a *state.State, c *state.Command) {
	if len(embedded(a, c, "update del"))+len(embedded(a, c, "del")) > 0 && !c.Has("l") {
		a.Report(c, fact.DeleteRemote)
	}
}

// fileServer is sftp and its kin, whose own commands send files and delete them.
func fileServer(a *state.State, c *state.Command) {
	for _, operands := range embedded(a, c, "put ") {
		a.Read(c, opt.Parse(strings.Fields(operands), "", opt.Anywhere).Operand(0))
	}
	for _, text := range append([]string{c.Stdin}, c.Args()...) {
		for order := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' || r == '\n' }) {
			if words := strings.Fields(order); len(words) > 1 && isOneOf(opt.Parse(words, "", opt.Anywhere), "rm|mrm|delete|mdelete, mirror -R|reverse -e|delete") &&
				!slices.Contains(words, "--dry-run") && !slices.ContainsFunc(c.Operands, val.IsLocalAddress) {
				a.Report(c, fact.DeleteRemote)
				return
			}
		}
	}
}
