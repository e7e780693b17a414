# The private desktop, inside its sandbox. $1 is the registry of accessibility, and $2 this folder.
set -e
mkdir -m 700 /tmp/desktop /tmp/.X11-unix
cd /tmp/desktop
mkfifo launch bus-up display-up windows-up
printf "$DESKTOP_AUTHORITY" >authority
unset DESKTOP_AUTHORITY
export DISPLAY=:0 XAUTHORITY=$PWD/authority XDG_RUNTIME_DIR=$PWD
export DBUS_SESSION_BUS_ADDRESS=unix:path=$PWD/bus AT_SPI_BUS_ADDRESS=unix:path=$PWD/bus
dbus-daemon --config-file="$2/bus.conf" --nofork --nosyslog --print-address=3 3>bus-up &
read -r _ <bus-up
Xvfb :0 -screen 0 1280x800x24 -auth authority -nolisten tcp -nolisten local -noreset -extension GLX \
    -s 0 -displayfd 3 3>display-up &
read -r _ <display-up
"$1" >/dev/null 2>&1 &
openbox --sm-disable --config-file "$2/openbox.xml" --startup "sh -c 'echo >$PWD/windows-up'" &
read -r _ <windows-up
exec 3<>launch
echo deskhand:ready
set +e
while IFS= read -r line <&3; do
    (eval "$line") 3>&- &
done
