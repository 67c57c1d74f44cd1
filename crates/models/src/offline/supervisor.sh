# Runs its arguments until its standard input closes, which it does however Porthole ends.
exec 3<&0
"$@" </dev/null 3<&- &
server=$!
{
  read -r _ <&3
  kill "$server"
  sleep 3
  kill -KILL "$server"
} >/dev/null 2>&1 &
watcher=$!
wait "$server"
kill "$watcher"
