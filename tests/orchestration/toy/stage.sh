# Instant stand-ins for the real stages. Tests steer them with files in control/:
# STAGE.hold makes a stage wait, STAGE.fail makes it fail, and STAGE.once does so one time,
# with the exit status that it holds.
set -e
name=${DVC_STAGE#*@}
control=control/$DVC_STAGE
echo "$DVC_STAGE $$ $TENSORRAIL_THREADS" >> control/trace
echo "working on $name"
while [ -e "$control.hold" ]; do sleep 0.1; done
if [ -e "$control.fail" ]; then cat "$control.fail" >&2; exit 1; fi
if [ -e "$control.once" ]; then
  status=$(cat "$control.once"); rm "$control.once"; echo "download of the data failed" >&2; exit "$status"
fi
mkdir -p data/ingested models
case $DVC_STAGE in
  ingest@*) cp "data/raw/$name.csv" "data/ingested/$name" ;;
  train@*) echo $(($(wc -l < "data/ingested/$1") * $2)) > "models/$name" ;;
  evaluate@*)
    mkdir -p "reports/$name/plots"
    cp plot.png "reports/$name/plots/fit.png"
    score="{\"mae\": $(cat "models/$name")}"
    echo "{\"validation\": $score, \"test\": $score, \"baseline\": {\"mae\": 999, \"rule\": \"mean\"},"\
"\"comparison\": {\"metric\": \"mae\", \"beats\": true}}" \
      > "reports/$name/metrics.json" ;;
esac
