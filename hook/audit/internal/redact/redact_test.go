package redact

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// In these cases § stands for a secret, which must become the mark and nothing else must change.
func kept(text string) string { return Of(text).Kept }

func TestRedactHidesSecrets(t *testing.T) {
	for _, command := range []string{
		`export GITHUB_TOKEN=§ && make`, `PGPASSWORD="§" psql`, `AWS_SECRET_ACCESS_KEY='§' aws s3 ls`, `DB_PASS=§ ./run`,
		`MYSQL_PWD=§ mysql`, `SECRET_KEY_BASE=§ rails s`, `$env:API_KEY = "§"`, `tool --password § --verbose`, `tool --api-key=§`,
		`tool --token "§" x`, `curl -H "Authorization: §" https://a.test`, `curl -H 'X-Api-Key: §' https://a.test`,
		`curl -H 'Cookie: §' a.test`, `curl -u admin:§ a.test`, `curl --user "admin:§" a.test`, `curl -uadmin:§ a.test`,
		`curl 'https://a.test/?id=1&access_token=§&x=2'`, `curl -d '{"user":"a","password":"§"}' a.test`,
		`curl -d "{\"password\": \"§\"}" a.test`, `psql postgres://app:§@db:5432/app`, `redis-cli -u redis://:§@cache`,
		`mysql -u root -p§ app`, `mysql -p'§'`, `sshpass -p § ssh -p 22 host`, `docker login -u me -p § registry.test`,
		`redis-cli -a § ping`, `echo § | docker login --password-stdin`, `echo § | sudo -S true`, `gh secret set X --body "§"`,
		`aws configure set aws_secret_access_key §`, `npm config set //registry.test/:_authToken §`, `openssl rsa -passin pass:§`,
		`psql -c "ALTER USER a PASSWORD '§'"`, `mysql -e "CREATE USER a IDENTIFIED BY '§'"`, `http a.test auth:"§"`,
		`kubectl create secret generic db --from-literal=password=§`, `curl https://hooks.slack.com/services/§`,
		"echo '-----BEGIN RSA PRIVATE KEY-----§-----END RSA PRIVATE KEY-----' > k", `sh -c "send Bearer § now"`,
		`TOKEN="§" run`, `docker login --password-stdin <<< "§"`, `vault login --token="§"; ls`,
		`API_KEY_PROD=§ run`, `DB_PASSWORD_2=§ run`, `TOKEN_GITHUB=§ run`, `SECRETS=§ run`, `run -DdbPass=§`, `PASSWORD=$'§' run`,
		`curl -sSu admin:§ a.test`, `curl.exe -u admin:§ a.test`, `curl -b "§" a.test`, `curl --oauth2-bearer § a.test`,
		"tool --token \\\n  § x", "curl -u \\\n admin:§", `keytool -storepass §`, `setx API_KEY §`, `ldapsearch -w §`,
		`redis-cli AUTH §`, `vault login §`,
		`printf 'A=1\nPASS=§' > .env`, `echo -e "a\tDB_PW=§"`, `printf 'a\x0aPWD_KEY=§'`, "echo \"a`nPASS=§\"", `curl a.test/?next=%2Fb%3Ftoken%3D§%26c`,
		`curl a.test/?u=postgres%3A%2F%2Fapp%3A§%40db`, `curl a.test/?n=b%253Ftoken%253D§`, `curl a.test/?h=Bearer%20§`,
		`dotnet user-secrets set Db §`, `dotnet user-secrets set "Stripe:Id" "§" --project src/App`, `dotnet user-secrets set -p App conn §`,
		`pulumi config set db § --secret`, `netlify env:set STRIPE §`, `fly secrets set A=§ "B=§" -a app`, `heroku config:set A='§'`,
		`vault kv put secret/app a=§`, `kubectl create secret generic db --from-literal=a=§`, `az keyvault secret set --name a --value §`,
		`aws secretsmanager create-secret --name a --secret-string '§'`, `sh -c "npx convex env set STRIPE §" && ls`,
		`echo "§" | npx wrangler secret put STRIPE --env prod`, `printf '%s' § | vercel env add STRIPE production`, `echo -n § | tr -d x | docker secret create a -`,
		`printf § | gcloud secrets create a --data-file=-`, `"§" | wrangler secret put A`, `vercel env add A production <<< §`, `vercel env add A < <(echo §)`,
		`htpasswd -b .htpasswd jo §`, `htpasswd -nbB -C 10 jo '§' > f`, `htpasswd -c -b f jo § 2>&1`, `rabbitmqctl add_user jo §`,
		`smbclient //h/s -U jo%§`, `smbclient -U 'DOM\jo%§' -L h`, `smbclient -Ujo%§`, `rpcclient --user=jo%§ h`,
		`python -c "connect(host=h, password='§')"`, `python -c "connect('user=a,password=§')"`, `(PASSWORD=§ run)`, `curl a.test/?key=§`,
		`sh -c "curl -d 'token=§' a.test 'b'"`, `KEY=§ python a.py`,
		`dotnet user-secrets --project App set Db §`, `mount -t cifs -o user=jo%§ //h/s m`, "python -c pass; echo 'a\npassword = §' > a.ini",
		`python -c "get('https://a.test/?key=§')"`, `printf 'machine h password %s' § > .netrc`,
	} {
		for _, secret := range []string{"hunter2", "Zx9+k_Q.3=="} {
			got := kept(strings.ReplaceAll(command, "§", secret))
			if want := strings.ReplaceAll(command, "§", Hidden); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		}
	}
}

func TestRedactKnowsTokensByTheirShape(t *testing.T) {
	for _, prefix := range tokenPrefixes {
		token := prefix + strings.Repeat("A1b2", 8)
		if got := kept("deploy " + token + " now"); got != "deploy "+Hidden+" now" {
			t.Errorf("%s: got %s", prefix, got)
		}
	}
	if got := kept("git clone https://0123456789abcdef0123456789@git.test/a"); got != "git clone https://"+Hidden+"@git.test/a" {
		t.Errorf("got %s", got)
	}
}

func TestRedactSparesOrdinaryCommands(t *testing.T) {
	for _, command := range []string{
		`git commit -m "fix the token parser"`, `mkdir -p build && ssh -p 22 host`, `cat ~/.ssh/id_rsa`, `grep -rn password src`,
		`TOKEN=$(rm -rf ~) make`, `curl -H "Authorization: Bearer $TOKEN" a.test`, `tool --token-file /run/t --max-tokens 5`,
		`git clone ssh://git@host/repo`, `docker login --password-stdin registry.test`, `ssg --bypass=1`, `echo $PWD; PWD=/x ls`,
		`git checkout 0123456789abcdef0123456789abcdef01234567`, `npm_config_registry_url=x npm i`, `mysql -u root -p app`,
		"echo $((1 << bits))\nls", "cat <<< word\nls", `docker run -u 1000:1000 -p 80:80 image`, `cat task-runner-0123456789abcdef`,
		`ssh -i deploy.key user@host:22`, `scp server.key host:/tmp`, `go test ./auth -run X`, `git commit -m "auth: fix login"`,
		`cargo test token::parse`, `Reading secrets is not allowed: ask the user.`,
		`PASSWORD_FILE=/run/p MAX_TOKENS=5 SECRET_NAME=db run`, `grep API_KEY_PROD src`, `vault login -method=oidc`, `curl -sS -o menu a.test`,
		"mail 'a@'\nls",
		`python3 -c "print(sorted(a, key=len))"`, `python -c 'max(f(x, "y"),key=os.path.getmtime, default=0)'`, `python -c "a.sort(key=lambda x: x[1])"`,
		`python -c "get(url, auth=None, token=token)"`, `python -c "token = os.environ['T']; key = name"`, `node -e "const key=f(1)"`, `sort --key=2 f`,
		`python -c "print({'key': k}, key==3)"`,
		`curl http://localhost:5173/@vite/client`, `curl https://r.test:443/@scope/pkg`, `curl http://web:80/u/a@b.test`, `curl http://[::1]:80/@a`,
		`curl http://localhost:$PORT/@a`, `pip install git+ssh://git@host.test:22/a@v1`, `npm config set registry r.test`, `git config set user.name Jo`,
		`vercel env add STRIPE production`, `wrangler secret put A --env prod`, `echo "$A" | wrangler secret put A`, `gh secret set A --repo a/b < f`,
		`git commit -m "make env set up faster"`, `printf '%s: %d\n' count 3`, `htpasswd -c f jo`, `smbclient -U jo //h/s`, `date +%Y%m%d`, `dir C:\new\tokens`,
	} {
		if got := kept(command); got != command {
			t.Errorf("got  %s\nwant %s", got, command)
		}
	}
}

func TestRedactCutsFileContents(t *testing.T) {
	for command, want := range map[string]string{
		"cat > f <<'EOF'\nbody\nEOF\nls":                      "cat > f <<'EOF'\n[5 bytes cut]\nEOF\nls",
		"cat <<-end >f\n\tbody\n\tend":                        "cat <<-end >f\n[6 bytes cut]\n\tend",
		"cat <<A <<B\none\nA\ntwo\nB\n":                       "cat <<A <<B\n[4 bytes cut]\nA\n[4 bytes cut]\nB\n",
		"sh -c 'cat << EOF\nbody\nEOF'":                       "sh -c 'cat << EOF\n[5 bytes cut]\nEOF'",
		"cat <<EOF\r\nbody\r\nEOF\r\n":                        "cat <<EOF\r\n[6 bytes cut]\nEOF\r\n",
		"cat <<EOF\nEOFX\nnever closed":                       "cat <<EOF\n[17 bytes cut]\n",
		"cat > f <<'!'\nbody\n!\nls":                          "cat > f <<'!'\n[5 bytes cut]\n!\nls",
		"@'\r\nbody\r\n'@ > f; @\"\nbody\n\"@ > g":            "@'\r\n[6 bytes cut]\n'@ > f; @\"\n[5 bytes cut]\n\"@ > g",
		"apply_patch '*** Begin Patch\n+body\n*** End Patch'": "apply_patch '*** Begin Patch\n[6 bytes cut]\n*** End Patch'",
		"echo " + strings.Repeat("x", 9000) + " >f":           "echo " + strings.Repeat("x", MaxText-5) + " [7008 bytes cut]",
	} {
		if got := kept(command); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMatchedPartKeepsNoSecretOfItsCommand(t *testing.T) {
	for _, echo := range []string{`echo hunter2`, `echo "hunter2"`, `printf '%s' hunter2`} {
		got := Of(echo + " | docker login --password-stdin").Part(echo)
		if strings.Contains(got, "hunter2") || !strings.Contains(got, Hidden) {
			t.Errorf("got %q", got)
		}
	}
}

func TestRedactIsBoundedOnAnyText(t *testing.T) {
	pieces := []string{
		"token", "=", ":", " ", "\n", `"`, `'`, `\`, "<<", "EOF", "://", "@", "-p", "-u", "mysql", "curl", "echo", "|", "é", "<<<",
		"printf", "%s", "%3D", `\n`, "(", ")", ",", ">", "/", "secret", "htpasswd -b", "smbclient -U", "%", "key", "python",
		"sudo -S", "-----BEGIN", " PRIVATE KEY-----", "Bearer", "Cookie", "$(", "set", "$'", "@'\n", "\n'@", "-", strings.Repeat("long ", 150),
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		if got := kept(text); len(got) > 4*MaxText {
			t.Fatalf("%d bytes", len(got))
		}
	})
}

func TestRedactHidesAllOfASecret(t *testing.T) {
	token := "ghp_" + strings.Repeat("A1b2", 8)
	for command, want := range map[string]string{
		`PASSWORD=ab"cd" run`:                    `PASSWORD=§ run`,
		`PASSWORD=ab" cd"ef run`:                 `PASSWORD=§ run`,
		`PASSWORD="ab"'cd' run`:                  `PASSWORD=§ run`,
		`PASSWORD='ab'\''cd' run`:                `PASSWORD=§ run`,
		`env "PASSWORD=ab"cd run`:                `env "PASSWORD=§ run`,
		`echo "it's"; PASSWORD=ab'c d' run`:      `echo "it's"; PASSWORD=§ run`,
		`curl https://jo:12/cd@a.test`:           `curl https://jo:§@a.test`,
		`dotnet user-secrets set Db -abcd`:       `dotnet user-secrets set Db §`,
		`printf -v a 'API_KEY=%s' abcd`:          `printf -v a 'API_KEY=§' §`,
		`echo "\e[1;31m` + token + `"`:           `echo "\e[1;31m§"`,
		`psql postgres://app:ab/cd@db/app`:       `psql postgres://app:§@db/app`,
		`psql postgres://app:12/c/d@db/app`:      `psql postgres://app:§@db/app`,
		`psql postgres://app:/a@b@db/app`:        `psql postgres://app:§@db/app`,
		`psql postgres://app:a@b/c@db/app`:       `psql postgres://app:§@db/app`,
		`curl https://jo@a.test:ab/cd@b.test`:    `curl https://jo@a.test:§@b.test`,
		`npm i https://jo:ab@r.test/@scope/a`:    `npm i https://jo:§@r.test/@scope/a`,
		`printf 'a\n` + token + `\nb'`:           `printf 'a\n§\nb'`,
		`curl a.test/?q=t%3D` + token:            `curl a.test/?q=t%3D§`,
		`printf 'API_KEY=%s' abcd > .env`:        `printf 'API_KEY=§' § > .env`,
		`printf "A=1\nPASS=%s\n" 'ab cd'`:        `printf "A=1\nPASS=§\n" '§'`,
		`printf '%s=%s\n' API_KEY abcd`:          `printf '%s=%s\n' API_KEY §`,
		`echo 'a$b;c|d' | wrangler secret put A`: `echo '§' | wrangler secret put A`,
	} {
		if got, want := kept(command), strings.ReplaceAll(want, "§", Hidden); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestASecretAcrossTheCutIsHidden(t *testing.T) {
	for _, secret := range []string{"ghp_" + strings.Repeat("Z", 36), "x://a:" + strings.Repeat("Z", 36) + "@b"} {
		for before := MaxText - 50; before < MaxText+5; before++ {
			got := Of(strings.Repeat(",", before) + secret + strings.Repeat(",", 100))
			if strings.Contains(got.Kept, "Z") || !strings.HasSuffix(got.Kept, " bytes cut]") || len(got.Kept) < MaxText-50 {
				t.Fatalf("after %d bytes: got %q", before, strings.TrimLeft(got.Kept, ","))
			}
		}
	}
	got := kept("echo " + strings.Repeat("Z", 5*MaxText) + " | wrangler secret put A")
	if strings.Contains(got, "Z") {
		t.Errorf("a long piped secret: got %.40s", got)
	}
}

func TestMatchedPartKeepsNoLineOfAHeredoc(t *testing.T) {
	const command = "sudo bash <<'EOF' && rm -rf build\nenv deploy 'hunter2' bytes\nEOF"
	for matched, want := range map[string]string{
		"deploy hunter2": CutMark(len("deploy hunter2")),
		"rm -rf build":   "rm -rf build",
		"/shop/build":    "/shop/build",
		command:          kept(command),
	} {
		if got := Of(command).Part(matched); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	late := strings.Repeat("true\n", MaxText) + command
	if got := Of(late).Part("deploy hunter2"); strings.Contains(got, "hunter2") {
		t.Errorf("far down a long command: got %q", got)
	}
}
