<!-- A user who can only read spanfold's tables: for Grafana, and for SQL from people and MCP. -->
<clickhouse>
  <profiles>
    <!-- Level 2 lets a client change settings, as Grafana does. -->
    <spanfold_reader><readonly>2</readonly></spanfold_reader>
  </profiles>
  <users>
    <spanfold_reader>
      <password from_env="CLICKHOUSE_READER_PASSWORD"/>
      <networks><ip>::/0</ip></networks>
      <profile>spanfold_reader</profile>
      <grants><query>GRANT SELECT, SHOW ON spanfold.*</query></grants>
    </spanfold_reader>
  </users>
</clickhouse>
