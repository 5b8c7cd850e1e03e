# The host's sh reads this from its input, after a line that sets $mark and $end. Later lines define feed and run.
# It is one compound command, so that nothing runs unless all of it has arrived.

# strays lists the script's processes that may have left our process group.
strays() {
	grep -ls "$mark" /proc/[0-9]*/environ | cut -d/ -f3
	ps -A -o pid= -o ppid= -o pgid= | awk -v root=$$ '
		{ parent[$1] = $2; group[$1] = $3 }
		END { for (p in parent) if (group[p] != root) for (q = parent[p]; q > 1; q = parent[q]) if (q == root) print p }'
}

# stop ends those and the group, this shell last of all.
stop() {
	trap '' TERM HUP PIPE USR1
	found=$(strays)
	kill -s TERM -- $found -$$
	sleep 1
	[ -z "$file" ] || rm -f "$file"
	kill -s KILL -- $found $(strays) -$$
}

# report ends the script's part of the output. A child may keep both streams open, so each gets a line.
report() {
	printf '%s %s\n' "$end" "$1"
	printf '%s %s\n' "$end" "$1" >&4
}

# launch runs the script in place of the current subshell.
launch() {
	exec 2>&4 3<&- 4>&-
	# Python would hold its output back until it ends, since a pipe looks like a file to it.
	export "$mark=1" PYTHONUNBUFFERED="${PYTHONUNBUFFERED:-1}"
	# The user's editor would wait for a person, so one that fails at once takes its place.
	case $EDITOR in true | :) ;; *) export EDITOR=false ;; esac
	case $VISUAL in true | :) ;; *) unset VISUAL ;; esac
	case $GIT_EDITOR in true | :) ;; *) unset GIT_EDITOR ;; esac
	case $GIT_SEQUENCE_EDITOR in true | :) ;; *) unset GIT_SEQUENCE_EDITOR ;; esac
	run
}

# supervise is told whether the script has input.
supervise() {
	exec 3<&0 4>&2 </dev/null 2>/dev/null
	# Our input ends when the client wants the script stopped, or has gone.
	{ read -r _ <&3 || stop; } >/dev/null 4>&- &
	watcher=$!
	trap : TERM INT HUP
	if $1; then (exec 3<&- 4>&-; feed) | (launch); else (launch); fi
	status=$?
	kill -s USR1 $watcher
	[ -z "$file" ] || rm -f "$file"
	report $status
	wait $watcher
	exit $status
}
