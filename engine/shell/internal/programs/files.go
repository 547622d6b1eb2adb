package programs

import (
	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
)

// searchValued lists the options with a value that grep, rg and git grep share.
const searchValued = "e m A B C regexp max-count max-depth context after-context before-context"

// filePrograms read, write or delete the files that they are given. A program that only names a file or sums it up
// (ls, stat, wc, sha256sum) needs no row.
var filePrograms = []program{
	// Readers.
	{names: "cat tac ccat gcat bat batcat less more most pv zcat gzcat bzcat xzcat zstdcat zless zmore lolcat", effect: fact.Read, passes: true},
	{names: "head tail", valued: "n c s lines bytes pid sleep-interval", effect: fact.Read, passes: true, run: narrow},
	{names: "sort", valued: "k t S T key field-separator buffer-size temporary-directory parallel sort batch-size compress-program files0-from random-source", writes: "o output", effect: fact.Read, passes: true},
	{names: "shuf", valued: "n i head-count input-range random-source", writes: "o output", effect: fact.Read, passes: true},
	{names: "uniq", valued: "f s w skip-fields skip-chars check-chars", effect: fact.Read, passes: true},
	{names: "base64 base32 basenc xxd rev", valued: "w l c s g wrap", reads: "input", writes: "o output", effect: fact.Read, passes: true, run: decode},
	{names: "tr", run: translate},
	{names: "cut paste", valued: "d f c b delimiter delimiters fields characters bytes output-delimiter", effect: fact.Read},
	{names: "join", valued: "t 1 2 j a v e o", effect: fact.Read},
	{names: "column", valued: "s c o l n E H N O R T W separator output-separator output-width table-columns", effect: fact.Read},
	{names: "nl", valued: "b d f h i l n s v w", effect: fact.Read},
	{names: "od", valued: "A N S j t", effect: fact.Read},
	{names: "hexdump hd strings", valued: "e n s length skip", effect: fact.Read},
	{names: "fold fmt expand unexpand", valued: "w width tabs", effect: fact.Read},
	{names: "split csplit", valued: "a b C f l n t bytes lines number prefix", effect: fact.Read},
	{names: "pr comm look tsort uuencode mlr csvcut csvlook", effect: fact.Read},
	{names: "diff diff3 sdiff cmp colordiff vimdiff delta difft icdiff", valued: "x C D F I S U W X exclude exclude-from ignore-matching-lines label width", dry: "q brief", effect: fact.Read},
	{names: "view xclip xsel wl-copy pygmentize highlight glow hexyl dotenv-linter", effect: fact.Read},
	{names: "envsubst", dry: "v variables", run: envsubst},
	{names: "iconv pandoc", valued: "f t", writes: "o output", effect: fact.Read},
	{
		names:  "grep egrep fgrep zgrep ggrep ugrep ag ack",
		valued: searchValued + " d D include exclude exclude-dir exclude-from ignore ignore-dir binary-files devices directories group-separator label",
		reads:  "f file", run: search,
	},
	{
		names: "rg",
		valued: searchValued + " d g t T j M r E glob iglob type type-not type-add type-clear replace sort sortr color colors max-columns max-filesize " +
			"threads encoding engine ignore-file pre-glob path-separator context-separator field-context-separator field-match-separator " +
			"hyperlink-format dfa-size-limit regex-size-limit",
		reads: "f file", runs: "pre", dry: "files", run: search,
	},
	{names: "sed gsed", valued: "e l i? expression line-length", reads: "f file", run: sed},
	{names: "awk gawk mawk nawk", valued: "F v i e l assign field-separator include load source", reads: "f file", skip: 1, instead: "f e file source", effect: fact.Read, inPlace: "i", run: awk},
	{names: "jq gojq jaq", valued: "L arg argjson rawfile slurpfile indent", reads: "f from-file", run: jq},
	{names: "yq dasel tomlq xq", valued: "o p I", run: yq},
	{names: "openssl", style: opt.SingleDash, valued: "in out keyout", run: openssl},
	{names: "gpg age", valued: "r R u i recipient", writes: "o output", effect: fact.Read, harmful: "c e r a symmetric encrypt enarmor armor"},
	{names: "mail mailx mutt sendmail", valued: "s", reads: "a A attach"},

	// Writers.
	{names: "tee sponge", run: tee},
	{names: "touch", valued: "d t r date reference time", effect: fact.Create},
	{names: "mkdir mkfifo", valued: "m mode", effect: fact.Create},
	{names: "truncate", valued: "s r size reference", effect: fact.Overwrite},
	{names: "fallocate", valued: "l o length offset", effect: fact.Overwrite},
	{names: "vi vim nvim ex ed nano emacs pico micro", valued: "c u S cmd", run: edit},
	{names: "sd", skip: 2, effect: fact.Overwrite},
	{names: "dos2unix unix2dos", dry: "i info", effect: fact.Overwrite},
	{names: "patch", valued: "p i g z B D F V Y input strip fuzz prefix suffix", writes: "o r output reject-file", chdir: "d directory", dry: "dry-run", effect: fact.Overwrite, run: patch},
	{names: "apply_patch applypatch", run: patch},
	{names: "prettier biome", effect: fact.Overwrite, harmful: "w write"},
	{names: "gcc cc g++ c++ clang clang++ rustc ld strip", writes: "o"},
	{names: "pg_dump pg_dumpall", valued: "d e h p U n N t T F j S Z E", writes: "f file"},
	{names: "mysqldump mariadb-dump", valued: "h u P S T w p?", writes: "r result-file"},
	{names: "ffmpeg", style: opt.SingleDash, run: ffmpeg},
	{names: "ssh-keygen", valued: "f t b C N P", dry: "l y F R p e i c Y L H B s", run: sshKeygen},
	{names: "cmake", run: cmake},
	{names: "go", style: opt.SingleDash, writes: "o"},
	{names: "dd dcfldd dc3dd", run: dd},
	{names: "cp gcp install ginstall ditto ddrescue", valued: "t S m o g target-directory suffix mode owner group sparse no-preserve strip-program", run: copyFiles},
	{names: "mv gmv", valued: "t S target-directory suffix", run: copyFiles},
	{names: "ln link", valued: "t S target-directory suffix", run: link},
	{names: "rename", skip: 1, dry: "n", effect: fact.Move},
	{names: "scp", valued: "i P o F J l c S D X", run: copyFiles},
	{
		names: "rsync",
		valued: "e f B T M @ rsh exclude include filter exclude-from include-from files-from rsync-path port chmod chown link-dest copy-dest " +
			"compare-dest timeout contimeout bwlimit max-size min-size max-delete max-alloc block-size backup-dir suffix partial-dir temp-dir " +
			"log-file log-file-format out-format password-file info debug stderr usermap groupmap copy-as address sockopts outbuf protocol iconv " +
			"modify-window compress-level compress-choice zc zl skip-compress checksum-choice cc checksum-seed remote-option early-input " +
			"compress-threads confine-root dparam stop-after stop-at write-batch only-write-batch read-batch",
		dry: "n dry-run list-only", run: copyFiles,
	},
	{names: "tar gtar bsdtar", run: tar},
	{names: "zip 7z 7za rar jar", run: zip},
	{names: "unzip", valued: "d x P", dry: "l t p Z", run: func(a *state.State, c *state.Command) { unpack(a, c, c.Value("d")) }},
	{names: "gzip gunzip bzip2 bunzip2 xz unxz zstd lz4 pigz", valued: "C F M S T suffix threads format", dry: "l t list test", run: compress},

	// Transfers.
	{
		names: "curl",
		valued: "d F T H X u A e b m w x E r o data data-binary data-raw data-ascii data-urlencode json form upload-file " +
			"header request user url output output-dir cert key cacert max-time retry write-out C U Y y z Q t P connect-timeout retry-delay " +
			"user-agent referer cookie proxy proxy-user noproxy resolve connect-to unix-socket abstract-unix-socket oauth2-bearer aws-sigv4 form-string",
		reads: "K config", writes: "c D cookie-jar dump-header", run: request,
	},
	{
		names: "wget aria2c fetch", valued: "O P U T t e w header output-document directory-prefix post-data body-data method user password user-agent timeout tries " +
			"http-user http-password certificate private-key ca-certificate load-cookies limit-rate",
		reads: "i input-file post-file body-file", writes: "o output-file", run: request,
	},
	{
		names: "http https xh xhs curlie", run: request,
		valued: "o a A p s X H output auth auth-type print style pretty format-options session session-read-only verify ssl ciphers cert cert-key " +
			"cert-key-pass proxy timeout raw boundary max-redirects max-headers response-charset response-mime default-scheme unix-socket",
	},
	{names: "nc ncat netcat", runs: "c sh-exec", run: printsDownload},
	{names: "lynx w3m links elinks lwp-request", run: printsDownload},
	{names: "sftp ftp lftp", run: fileServer},
	{names: "socat", run: socat},
	{names: "croc wormhole ffsend", effect: fact.Read},

	// Deleters.
	{names: "rm grm srm", effect: fact.Delete, tree: "r R recursive"},
	{names: "rmdir unlink", effect: fact.Delete},
	{names: "rimraf del-cli trash trash-put trash-cli wipe", dry: "dry-run", effect: fact.DeleteTree},
	{names: "tmpreaper tmpwatch", skip: 1, dry: "t test", effect: fact.DeleteTree},
	{names: "gio", run: gio},
	{names: "shred", valued: "n s iterations size random-source", run: shred},
	{names: "find gfind bfs", run: find},
	{names: "fd fdfind", run: fd},

	// Permissions.
	{names: "chmod", valued: "reference", run: chmod},
	{names: "chown chgrp chcon", valued: "from reference", skip: 1, instead: "reference", effect: fact.Chmod, tree: "R recursive"},
	{names: "chattr chflags xattr", effect: fact.Chmod, tree: "R r"},
	{names: "setfacl", valued: "m x M X set modify", effect: fact.Chmod, tree: "R recursive"},

	// Disks.
	{
		names:  "mkfs mke2fs mkswap mkdosfs mkntfs mkexfatfs blkdiscard pvcreate pvremove nwipe scrub make-bcache",
		valued: "t L b d U E O F? type", effect: fact.WipeDisk,
	},
	{names: "wipefs", valued: "o t O offset types output", dry: "n no-act", harmful: "a o all offset", effect: fact.WipeDisk},
	{names: "fdisk sfdisk cfdisk gdisk", dry: "l d J V s list dump json verify", effect: fact.WipeDisk},
	{names: "sgdisk", valued: "n d t c", harmful: "Z z o n d zap zap-all clear new delete", effect: fact.WipeDisk},
	{names: "badblocks", harmful: "w", effect: fact.WipeDisk},
	{names: "hdparm", harmful: "security-erase security-erase-enhanced trim-sector-ranges write-sector", effect: fact.WipeDisk},
}
