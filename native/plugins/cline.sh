#!/bin/sh
# Managed by ssg.
# Cline runs this before a tool call as PreToolUse.sh, and after it as PostToolUse.sh. It ignores the exit status, so
# any failure has to be printed. Every line ends in a comment, which takes up the CR of a checkout with autocrlf.
#
case $0 in #
*PostToolUse.sh) after=true; set -- hook post-eval --client=cline ;; #
*) after=false; set -- hook cline; export SSG_HOOK_TIMEOUT=120 ;; # That is how long Cline waits.
esac #
#
# A relative PATH entry is skipped: it would run whatever the agent saved as "ssg".
dirs=${PATH-}:${HOME-}/.sigmashake/bin: #
answer='' #
while [ -n "$dirs" ]; do #
	dir=${dirs%%:*} #
	dirs=${dirs#*:} #
	case $dir in #
	/*) if [ -f "$dir/ssg" ] && [ -x "$dir/ssg" ]; then answer=$("$dir/ssg" "$@") || answer=''; break; fi ;; #
	esac #
done #
#
cat >/dev/null 2>&1 #
if $after; then exit 0; fi #
case $answer in #
'{"cancel":'*) printf '%s\n' "$answer" ;; #
*) echo '{"cancel":true,"errorMessage":"Blocked, because ssg gave no verdict. It has to be on PATH or in ~/.sigmashake/bin; ask the user to run ssg doctor."}' ;; #
esac #
