# This stops the commands of a server that was killed outright. $1 is the variable that marks its descendants.
# Each line of input lists the leaders of the sessions that are running; the input ends when the server does.
marker=$1
while read -r line; do leaders=$line; done

# find_members adds to $members the processes that carry the marker, are in one of the sessions, or descend from
# either. Without Linux's /proc it finds none, and only the leaders' process groups are stopped.
find_members() {
	for file in $(grep -ls "$marker=" /proc/[0-9]*/environ); do
		file=${file#/proc/}
		members="$members ${file%/*}"
	done
	found=yes
	while [ "$found" ]; do
		found=
		for file in /proc/[0-9]*/stat; do
			read -r stat <"$file" || continue
			pid=${stat%% *}
			case " $members " in *" $pid "*) continue ;; esac
			set -- ${stat##*) } # the state, the parent, the group and the session
			case " $members " in *" $2 "*) ;; *) case " $leaders " in *" $4 "*) ;; *) continue ;; esac ;; esac
			members="$members $pid"
			found=yes
		done
	done
}

for leader in $leaders; do groups="$groups -$leader"; done
find_members
[ "$groups$members" ] || exit 0
kill -s TERM -- $groups $members
sleep 1
find_members
kill -s KILL -- $groups $members
