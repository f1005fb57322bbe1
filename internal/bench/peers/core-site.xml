<configuration>
  <property><name>io.file.buffer.size</name><value>65536</value></property>
</configuration>
