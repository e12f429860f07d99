# docker build -t spanfold .                      everything, with the embedded ClickHouse
# docker build -t spanfold:slim --target slim .   without it: for sidecars, and with a ClickHouse of your own

ARG NODE_VERSION=24

# This image has a compiler, which zstd-napi needs where it has no prebuilt binary.
FROM node:${NODE_VERSION}-bookworm AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts && npm rebuild zstd-napi
COPY tsconfig.json ./
COPY src src
RUN npm run build

FROM build AS full-modules
RUN npm prune --ignore-scripts --omit=dev

FROM build AS slim-modules
RUN npm prune --ignore-scripts --omit=dev --omit=optional

FROM node:${NODE_VERSION}-bookworm-slim AS runtime
WORKDIR /app
COPY package.json LICENSE NOTICE ./
COPY assets assets
COPY config config
COPY --from=build /app/dist dist
RUN chmod +x dist/cli/main.js && ln -sr dist/cli/main.js /usr/local/bin/spanfold && install -d -o 1000 -g 1000 -m 700 /data
# Listening beyond loopback, spanfold refuses to start until it has keys or is told to let anyone in.
ENV NODE_ENV=production \
    SPANFOLD_DATA_DIR=/data \
    SPANFOLD_GRPC_LISTEN=0.0.0.0:4317 \
    SPANFOLD_HTTP_LISTEN=0.0.0.0:4318 \
    SPANFOLD_WEB_LISTEN=0.0.0.0:4319
# The image's user "node", by number so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 4317 4318 4319
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD ["node", "-e", "fetch('http://127.0.0.1:4319/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["spanfold"]
CMD ["start"]

FROM runtime AS slim
COPY --from=slim-modules /app/node_modules node_modules

FROM runtime AS full
COPY --from=full-modules /app/node_modules node_modules
VOLUME /data
