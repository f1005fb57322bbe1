package com.example;

import java.io.*;
import org.apache.hadoop.io.Writable;

/** Lends its name to another project's class, and writes whatever it is told to. */
public class StandIn implements Writable {
  interface Fields {
    void write(DataOutput out) throws IOException;
  }

  Fields fields;

  public void write(DataOutput out) throws IOException {
    fields.write(out);
  }

  public void readFields(DataInput in) {
    throw new UnsupportedOperationException();
  }

  static StandIn of(String name, Fields fields) {
    try {
      StandIn value = (StandIn) Class.forName(name).getConstructor().newInstance();
      value.fields = fields;
      return value;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
