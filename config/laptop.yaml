# One process with the embedded ClickHouse, for trying spanfold and for development:
#   spanfold start --config config/laptop.yaml
# Each key is also an environment variable, which wins over this file: session.idle is SPANFOLD_SESSION_IDLE.

data_dir: ./data
retention: 14d

session:
  # Tasks and runs appear when a session closes. The default of 30m is a long wait while you try things.
  idle: 1m

# Listeners on loopback need no keys.
grpc:
  listen: 127.0.0.1:4317
http:
  listen: 127.0.0.1:4318
web:
  listen: 127.0.0.1:4319

# To keep seeing traces in another tool as well:
# forwarding:
#   targets:
#     jaeger:
#       url: http://127.0.0.1:14317
