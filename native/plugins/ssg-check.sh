#!/bin/sh
# Managed by ssg.
# Claude Code runs this before a tool call, after it ("post") and at the end of a turn ("stop").
# The payload is on standard input. Every line ends in a comment, which takes up the CR of a checkout with autocrlf.
#
case ${1-} in #
post) missing=0; set -- hook post-eval --client=claude-code ;; #
stop) missing=0; set -- hook stop --client=claude-code ;; #
*) missing=2; set -- hook claude-code ;; #
esac #
#
# A relative PATH entry is skipped: it would run whatever the agent saved as "ssg".
dirs=${PATH-}:${HOME-}/.sigmashake/bin: #
while [ -n "$dirs" ]; do #
	dir=${dirs%%:*} #
	dirs=${dirs#*:} #
	case $dir in #
	/*) if [ -f "$dir/ssg" ] && [ -x "$dir/ssg" ]; then exec "$dir/ssg" "$@"; fi ;; #
	esac #
done #
#
# Claude Code takes a hook that leaves its input unread for one that crashed.
cat >/dev/null 2>&1 #
if [ "$missing" -ne 0 ]; then #
	echo "Blocked: ssg guards this project, but is neither on PATH nor in ~/.sigmashake/bin. Ask the user to install ssg, or to remove its hooks from .claude/settings.json." >&2 #
fi #
exit "$missing" #
