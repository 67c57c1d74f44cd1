# Runs one command, and sees to it that nothing which the command started outlives it.
#
# Standard input is a pipe that only Porthole holds open. It closes when Porthole wants the command
# stopped, and also when Porthole dies. On Linux this shell adopts orphans, so a process that
# daemonises is still found below it.

set -- "$PORTHOLE_BASH" "$PORTHOLE_COMMAND" "$PORTHOLE_KIND"
unset PORTHOLE_SUPERVISOR PORTHOLE_BASH PORTHOLE_COMMAND PORTHOLE_KIND

# 3 is Porthole's pipe, 4 the output, 5 the command's input. A job's input stays open and silent,
# since many watchers quit when theirs ends.
exec 3<&0 4>&1 </dev/null >/dev/null 2>&1
if [ "$3" = job ]; then exec 5<&3; else exec 5</dev/null; fi

# Lets git take the stand-ins of committed .env files for unchanged.
case $2 in *git*) eval "${PORTHOLE_BEFORE_GIT-}" ;; esac
unset PORTHOLE_BEFORE_GIT

children_of() {
    if [ -e "/proc/$$/task/$$/children" ]; then
        for list in /proc/"$1"/task/*/children; do
            read -r pids <"$list"
            echo "$pids"
        done
    else
        pgrep -P "$1"
        # Where orphans go to init, those that kept their process group can still be found.
        if [ "$1" = $$ ]; then pgrep -P 1 -g $$; fi
    fi
}

# A parent goes first, or a shell would start its next command when its child ends.
signal_tree() {
    set -- "$1" "$2" "$(children_of "$2")"
    kill "-$1" "$2"
    for child in $3; do signal_tree "$1" "$child"; done
}

# Succeeds if there was a process to signal. Signal 0 only looks.
signal_all() {
    none=1
    for top in $(children_of $$); do
        if [ "$top" != "$watcher" ] && kill -0 "$top"; then
            none=0
            if [ "$1" != 0 ]; then signal_tree "$1" "$top"; fi
        fi
    done
    return $none
}

# Sends a signal every 50 ms, at most so many times. Succeeds once no process is left.
all_gone() {
    rounds=$2
    while signal_all "$1"; do
        if [ $((rounds -= 1)) -lt 0 ]; then return 1; fi
        sleep 0.05
    done
}

stop_when_told() {
    trap '' HUP INT TERM
    read -r _ <&3
    watcher=$(exec /bin/sh -c 'echo $PPID')
    kill -USR1 $$
    signal_all TERM
    all_gone 0 20
    while kill -0 $$; do
        signal_all KILL
        sleep 0.05
    done
}

stopping=
trap 'stopping=yes' USR1
# A command may signal its whole process group. Unlike ignoring, a trap is not inherited.
trap : HUP INT TERM
stop_when_told 4>&- &
watcher=$!

(exec "$1" -c "$2" bash <&5 >&4 2>&4 3<&- 4>&- 5<&-)
status=$?

# A job lasts as long as what it put in the background.
while [ "$3" = job ] && [ -z "$stopping" ] && signal_all 0; do sleep 0.5 4>&-; done

# The watcher may still be asking processes to end.
if [ -n "$stopping" ]; then all_gone 0 20; fi
kill -KILL "$watcher"
wait "$watcher"
if [ -n "$stopping" ]; then
    all_gone KILL 20
elif ! all_gone 0 2; then
    signal_all TERM
    all_gone 0 20 || all_gone KILL 20
    echo "[The command left processes running, and they were ended. A background job keeps them.]" >&4
fi
exit $status
