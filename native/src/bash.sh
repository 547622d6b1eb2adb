#!/bin/bash -p
# Managed by ssg. `ssg init` rewrites this file.
#
# Stands in for bash as $SHELL: asks ssg about the command of a -c, then becomes the real bash. If the command got
# a checkpoint, it becomes an ssg that runs the real bash and then notes what changed.
# -p keeps BASH_ENV and exported functions from acting here, and passes them on. The work happens in
# subshells, so that no variable of ours reaches the command. It has to run on the bash 3.2 of macOS.

# Prints $1 as a JSON string.
ssg_json() {
	local text=$1 backslash=\\ quote=\" code character escape
	text=${text//"$backslash"/"$backslash$backslash"}
	text=${text//"$quote"/"$backslash$quote"}
	if [[ $text == *[[:cntrl:]]* ]]; then
		for ((code = 1; code < 32; code++)); do
			printf -v escape '\\%03o' "$code"
			printf -v character '%b' "\\0${escape:1}"
			printf -v escape '\\u%04x' "$code"
			text=${text//"$character"/"$escape"}
		done
	fi
	printf '"%s"' "$text"
}

ssg_request() {
	local LC_ALL=C name names="@VARIABLES@"
	printf '{"layer":"shell","tool":"shell","input":{"command":'
	ssg_json "$1"
	printf '},"program":"bash","cwd":'
	ssg_json "$PWD"
	printf ',"workspace":'
	ssg_json "${SSG_WORKSPACE:-$PWD}"
	printf ',"env":{"HOME":'
	ssg_json "@HOME@"
	for name in $names; do
		if [[ -n ${!name} ]]; then
			printf ',"%s":' "$name"
			ssg_json "${!name}"
		fi
	done
	printf '}}\n'
}

# Reads the arguments as bash does, and fails if they hold a command that may not run. Prints its checkpoint's id.
ssg_check() (
	has_command=
	while [[ $# -gt 0 ]]; do
		option=$1
		case $option in
		- | --) shift && break ;;
		--rcfile | --init-file | -rcfile | -init-file) shift ;;
		--* | -login | -noediting | -noprofile | -norc | -posix | -restricted | -verbose) ;;
		[-+]*)
			[[ $option == *c* ]] && has_command=1
			# Each o or O takes the next argument as its value.
			while [[ $option == *[oO]* ]]; do
				option=${option#*[oO]}
				shift
			done
			;;
		*) break ;;
		esac
		shift
	done
	[[ -n $has_command && $# -gt 0 && $1 == *[![:space:]]* ]] || exit 0

	answer=$(ssg_request "$1" | "@BINARY@" eval)
	passes='^\{ *"decision": *"(allow|log|shadow|ask)"'
	stops='"rule_id": *"([^"]*)", *"reason": *"(([^"\\]|\\.)*)"'
	saved='"checkpoint": *"([0-9a-f]+)"'
	if [[ $answer =~ $passes ]]; then
		[[ $answer =~ $saved ]] && echo "${BASH_REMATCH[1]}"
		exit 0
	fi
	if [[ $answer =~ $stops ]]; then
		reason=${BASH_REMATCH[2]//\\\"/\"}
		printf 'ssg blocked this command%s: %b\n' "${BASH_REMATCH[1]:+ (${BASH_REMATCH[1]})}" "$reason" >&2
	else
		echo "ssg blocked this command: ssg gave no verdict; run 'ssg doctor'" >&2
	fi
	exit 1
)

# Prints the first bash on PATH that is not a script, and so is neither this wrapper nor one that leads back here.
ssg_real_bash() (
	set -f
	IFS=:
	for dir in $PATH; do
		[[ $dir == /* && -f $dir/bash && -x $dir/bash ]] || continue
		LC_ALL=C read -r -n 2 start <"$dir/bash"
		[[ $start == '#!' ]] || { echo "$dir/bash" && exit; }
	done
	echo /bin/bash
)

set -- "$(ssg_check "$@" || echo blocked)" "$@"
[[ $1 == blocked ]] && exit 126
set +p
[[ -n $1 ]] && exec "@BINARY@" hook wrap "@HOME@" "$1" "$(ssg_real_bash)" "${@:2}"
shift
exec "$(ssg_real_bash)" "$@"
